// Table COUNT WIDTH: the job of table.py.

int count = int.Parse(args[0]), width = int.Parse(args[1]);
var table = new System.Collections.Generic.Dictionary<string, Entry>();
for (int i = 0; i < count; i++)
  table["key" + i] = new Entry(i, i.ToString().PadRight(width));
long total = 0, state = 1;
for (int i = 0; i < count; i++) {
  state = state * 48271 % 2147483647;
  Entry entry = table["key" + state % count];
  total += entry.Number + entry.Text.Length;
}
System.Console.WriteLine(total);

record Entry(int Number, string Text);
