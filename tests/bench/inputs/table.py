"""table.py COUNT WIDTH: fills a hash table with records, and looks up as many at random."""

import sys

count, width = map(int, sys.argv[1:])
table = {f"key{i}": (i, str(i).ljust(width)) for i in range(count)}
total, state = 0, 1
for _ in range(count):
    state = state * 48271 % 2147483647
    number, text = table[f"key{state % count}"]
    total += number + len(text)
print(total)
