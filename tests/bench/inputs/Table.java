// Table COUNT WIDTH: the job of table.py.

import java.util.HashMap;

public class Table {
  record Entry(int number, String text) {}

  public static void main(String[] arguments) {
    int count = Integer.parseInt(arguments[0]), width = Integer.parseInt(arguments[1]);
    var table = new HashMap<String, Entry>();
    for (int i = 0; i < count; i++) {
      String digits = Integer.toString(i);
      table.put("key" + i, new Entry(i, digits + " ".repeat(width - digits.length())));
    }
    long total = 0, state = 1;
    for (int i = 0; i < count; i++) {
      state = state * 48271 % 2147483647;
      Entry entry = table.get("key" + state % count);
      total += entry.number() + entry.text().length();
    }
    System.out.println(total);
  }
}
