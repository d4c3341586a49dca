// SPDX-License-Identifier: 0BSD
//
// CPython maps 1 MiB at a time, and touches it before it asks for more. No window is then whole at
// its first fault, and none becomes huge. So for a run of such requests we map a whole window, and
// hand it out in slices. A slice is the program's like any other mapping: we keep only the address
// of what is left.

#include "slices.h"

#include "advice.h"
#include "ledger.h"
#include "machine.h"

#define SLICE_SIZE_COUNT 3 // 256 KiB, 512 KiB and 1 MiB

static struct slicer {
  uint64_t rest; // reaches to the end of its window, so it is empty if it is aligned
  uint64_t run;  // requests since the last unmapping of this size
} slicers[SLICE_SIZE_COUNT];

static struct slicer *slicer_for(uint64_t size) {
  for (unsigned i = 0; i < SLICE_SIZE_COUNT; i++)
    if (size == (uint64_t)SMALLEST_SLICE << i)
      return &slicers[i];
  return NULL;
}

static struct range rest_from(uint64_t start) {
  return (struct range){start, align_up(start, process.window)};
}

static void unmap_rest(uint64_t start) {
  if (range_size(rest_from(start)))
    sys_munmap(rest_from(start));
}

static uint64_t map_advised_window(void) {
  struct range window = range_at((uintptr_t)aligned_room(process.window), process.window);
  struct sys_result mapped = sys_mmap(window, READ_WRITE, PRIVATE_ANONYMOUS, NO_FILE, 0);
  if (mapped.error)
    return 0;
  if (mapped.value == window.start && advise_fresh(window))
    return window.start;
  sys_munmap(range_at(mapped.value, process.window));
  return 0;
}

// A program that maps and unmaps by turns would have a whole huge page cleared for little.
static bool is_worth_a_window(uint64_t run, uint64_t size) {
  return run * size >= process.window && process_is_large() && allowance_covers(process.window) &&
         may_map_ahead();
}

void *take_slice(uint64_t size) {
  struct slicer *slicer = slicer_for(size);
  if (!slicer || !process.mmap_is_libcs)
    return NULL;
  uint64_t run = ADD(slicer->run, 1);
  for (uint64_t rest = LOAD(slicer->rest); range_size(rest_from(rest));)
    if (REPLACE(slicer->rest, rest, rest + size))
      return (void *)rest;
  uint64_t window = is_worth_a_window(run, size) ? map_advised_window() : 0;
  if (window)
    unmap_rest(EXCHANGE(slicer->rest, window + size));
  return (void *)window;
}

void clear_slices_from(struct range range) {
  for (struct slicer *slicer = slicers; slicer < slicers + SLICE_SIZE_COUNT; slicer++)
    for (uint64_t rest = LOAD(slicer->rest); overlap(rest_from(rest), range);)
      if (REPLACE(slicer->rest, rest, 0)) {
        unmap_rest(rest);
        break;
      }
}

void notice_unmapped_slice(uint64_t size) {
  struct slicer *slicer = slicer_for(size);
  if (slicer)
    STORE(slicer->run, 0);
}
