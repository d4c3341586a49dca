// SPDX-License-Identifier: MIT
//
// A guest with a balloon gives its free huge pages back to the host within seconds, and whoever
// takes one next pays for the host's page faults. Runs that follow one another reuse their pages,
// but ours alternate with runs on small pages. So those pages are touched first, and the time that
// this takes is kept for the verdict.

#include "bench.h"
#include "lib/base/text.h"
#include <sys/mman.h>

#define MOST_BYTES (UINT64_C(1) << 30)
#define SAMPLE_BYTES (UINT64_C(16) << 20)

static double seconds_to_touch(uint64_t bytes) {
  uint64_t window = thp_size(), started = monotonic_ns();
  char *room =
      mmap(NULL, bytes + window, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (room == MAP_FAILED)
    return 0;
  volatile char *start = (char *)align_up((uintptr_t)room, window);
  madvise(room, bytes + window, MADV_HUGEPAGE);
  for (uint64_t at = 0; at < bytes; at += window)
    start[at] = 1;
  munmap(room, bytes + window);
  return seconds_since(started);
}

void warm_free_memory(struct arm *arm) {
  uint64_t bytes = min_u64(arm->seen.data.heap.huge + arm->seen.data.shared.huge, MOST_BYTES);
  if (!bytes)
    return;
  uint64_t sample = min_u64(bytes, SAMPLE_BYTES);
  double cold = seconds_to_touch(bytes), warm = seconds_to_touch(sample) * share(bytes, sample);
  arm->cold_seconds += cold - warm;
  arm->warmings++;
}
