"""idle.py MIB: holds that much memory, in ranges just too sparse to collapse, until input ends."""

import mmap
import sys

SPAN, USED = 2 << 20, 480 * 4096
MADV_POPULATE_WRITE = 23

memory = mmap.mmap(-1, -(-(int(sys.argv[1]) << 20) // USED) * SPAN, mmap.MAP_PRIVATE)
for at in range(0, len(memory), SPAN):
    memory.madvise(MADV_POPULATE_WRITE, at, USED)
print(0, flush=True)
sys.stdin.read()
