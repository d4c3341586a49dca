// SPDX-License-Identifier: MIT
//
// fill MIB: allocates and writes small blocks. Prints the seconds that all of them took, the
// seconds of the slowest, and the peak RSS in KiB.

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <time.h>

#define BLOCK 240
#define BLOCK_WITH_HEADER 256

static double now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

static void *volatile last_block;

int main(int argc, char **argv) {
  if (argc != 2)
    return 2;
  double start = now(), before = start, slowest = 0;
  for (size_t left = (strtoul(argv[1], NULL, 10) << 20) / BLOCK_WITH_HEADER; left; left--) {
    void *block = malloc(BLOCK);
    if (!block)
      return 1;
    last_block = memset(block, 1, BLOCK);
    double after = now();
    if (after - before > slowest)
      slowest = after - before;
    before = after;
  }
  struct rusage usage;
  getrusage(RUSAGE_SELF, &usage);
  printf("%f %f %ld\n", before - start, slowest, usage.ru_maxrss);
  return 0;
}
