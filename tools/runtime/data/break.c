// SPDX-License-Identifier: 0BSD
//
// The heap below the program break, which glibc and gperftools grow in small steps.
//
// Only whole windows are advised. The rest then stays a mapping that brk can extend, and that the
// kernel joins to the advised part piece by piece. If all were advised, each step would start a
// mapping of its own, and no window across two of them could be huge.

#include "break.h"

#include "advice.h"
#include "ledger.h"

static uint64_t heap_start;
static uint64_t seen_up_to;    // the last window boundary that the break was seen to pass
static uint64_t advised_up_to; // the same, but only once the process is large

uint64_t current_break(void) {
  return next.__sbrk ? (uintptr_t)next.__sbrk(0) : 0;
}

void start_at_break(void) {
  heap_start = seen_up_to = advised_up_to = align_up(current_break(), process.window);
}

static void give_back(struct range range) {
  record(range, UNSEEN);
  STORE(advised_up_to, min_u64(LOAD(advised_up_to), range.start));
}

bool follow_break(void) {
  uint64_t end = max_u64(heap_start, align_down(current_break(), process.window));
  uint64_t seen = LOAD(seen_up_to);
  if (end == seen || !REPLACE(seen_up_to, seen, end))
    return false;
  if (end < seen) {
    give_back((struct range){end, seen});
    return false;
  }
  if (!is_large_with((struct range){seen, end}))
    return false;
  uint64_t start = min_u64(EXCHANGE(advised_up_to, end), seen);
  if (!advise_used((struct range){start, end}))
    return false;
  // The window in which the break stood has small pages already, as have those before it.
  collapse_windows((struct range){start, seen + process.window});
  return true;
}
