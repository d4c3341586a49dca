// SPDX-License-Identifier: MIT
//
// reach STRIDE [huge]: follows a ring of 256 pointers that lie STRIDE bytes apart, all within one
// window. Prints the nanoseconds of a load, then its smaps. The ring fits the first-level cache, so
// only the TLB can make one stride slower than another.

#include "huge_page.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <time.h>

#define LINE 64
#define STOPS 256
#define LOADS 10000000

// On a stride of a page, the stops would otherwise compete for one set of the cache.
static void **stop(char *window, size_t stride, size_t index) {
  index %= STOPS;
  return (void **)(window + index * stride + index * LINE % stride);
}

int main(int argc, char **argv) {
  size_t stride = strtoul(argv[1], NULL, 10);
  char *room =
      mmap(NULL, 2 * HUGE_PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  char *window = aligned_up(room);
  madvise(window, HUGE_PAGE, argc > 2 ? MADV_HUGEPAGE : MADV_NOHUGEPAGE);
  // A full cycle, in an order that no prefetcher follows.
  for (size_t i = 0; i < STOPS; i++)
    *stop(window, stride, i) = stop(window, stride, i * 77 + 1);

  void *volatile *at = stop(window, stride, 0);
  clock_t started = clock();
  for (long left = LOADS; left--;)
    at = *at;
  printf("%f\n", (double)(clock() - started) * 1e9 / CLOCKS_PER_SEC / LOADS);

  FILE *smaps = fopen("/proc/self/smaps", "r");
  for (int c; smaps && (c = getc(smaps)) != EOF;)
    putchar(c);
  return 0;
}
