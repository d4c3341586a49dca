// SPDX-License-Identifier: 0BSD
//
// What we have done with each window of the address space. One byte touched in a huge page commits
// all 2 MiB, so a sparse table may grow 512 times. Nothing tells such a table from a dense one when
// it is mapped. What can be bounded is the sum of the windows that we make eligible.
//
// The ledger is a cache indexed by address, and not a list of mappings, since glibc unmaps without
// telling us. A stale entry costs allowance until its address is used again, which is soon.

#include "ledger.h"

#include "machine.h"

// 256 GiB of 2 MiB windows. The table is in .bss, where only the pages in use take memory.
#define LEDGER_SIZE (1U << 17)

static uint16_t ledger[LEDGER_SIZE]; // the window's upper bits, then its state
static int64_t window_counts[WINDOW_STATE_COUNT];

static uint16_t entry_for(uint64_t index, enum window_state state) {
  return (uint16_t)(index / LEDGER_SIZE * WINDOW_STATE_COUNT + state);
}

static enum window_state state_of(uint64_t index) {
  uint16_t entry = LOAD(ledger[index % LEDGER_SIZE]);
  enum window_state state = entry % WINDOW_STATE_COUNT;
  return entry == entry_for(index, state) ? state : UNSEEN;
}

static struct range indices_of(struct range range) {
  if (range.end <= range.start)
    return range_at(0, 0);
  // NOLINTNEXTLINE(clang-analyzer-core.DivideZero): the window is set before anything is treated
  uint64_t first = range.start / process.window, last = (range.end - 1) / process.window;
  return range_at(first, min_u64(last - first + 1, LEDGER_SIZE));
}

void record(struct range range, enum window_state state) {
  struct range indices = indices_of(range);
  for (uint64_t i = indices.start; i < indices.end; i++) {
    if (state_of(i) == state)
      continue;
    uint16_t old = EXCHANGE(ledger[i % LEDGER_SIZE], entry_for(i, state));
    ADD(window_counts[old % WINDOW_STATE_COUNT], -1);
    ADD(window_counts[state], 1);
  }
}

uint64_t bytes_recorded(struct range range, enum window_state state) {
  struct range indices = indices_of(range);
  uint64_t count = 0;
  for (uint64_t i = indices.start; i < indices.end; i++)
    count += state_of(i) == state;
  return count * process.window;
}

// A count may be negative for a moment, between two threads.
uint64_t total_recorded(enum window_state state) {
  int64_t count = LOAD(window_counts[state]);
  return count > 0 ? count * process.window : 0;
}

// The allowance is half of what was to spare. The other half is for the memory that the program
// would have used in any case. If that has grown larger already, half of the rest is allowed.
bool allowance_covers(uint64_t size) {
  uint64_t peak = usage_so_far().peak_resident;
  uint64_t grown = peak - min_u64(peak, process.usage_at_start.peak_resident);
  bool covers = fits_in(total_recorded(GRANTED), size, process.spare / 2) &&
                size <= (process.spare - min_u64(process.spare, grown)) / 2;
  if (!covers)
    STORE(allowance_fell_short, true);
  return covers;
}

// Threads that ask at the same moment must not each be given the rest.
bool grant(struct range range) {
  static uint64_t being_granted;
  uint64_t size = range_size(range);
  uint64_t more = size - min_u64(size, bytes_recorded(range, GRANTED));
  uint64_t pending = ADD(being_granted, more);
  bool fits = !more || allowance_covers(pending);
  if (fits)
    record(range, GRANTED);
  ADD(being_granted, -more);
  return fits;
}
