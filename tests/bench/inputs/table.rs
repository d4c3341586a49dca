// table COUNT WIDTH: the job of table.py. The benchmark only compiles it.

use std::collections::HashMap;

fn main() {
    let arguments: Vec<usize> = std::env::args().flat_map(|word| word.parse()).collect();
    let (count, width) = (arguments[0], arguments[1]);
    let record = |i| (format!("key{i}"), (i, format!("{i:width$}")));
    let table: HashMap<String, (usize, String)> = (0..count).map(record).collect();
    let (mut total, mut state) = (0, 1);
    for _ in 0..count {
        state = state * 48271 % 2147483647;
        let (number, text) = &table[&format!("key{}", state % count)];
        total += number + text.len();
    }
    println!("{total}");
}
