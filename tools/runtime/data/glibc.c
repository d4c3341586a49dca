// SPDX-License-Identifier: 0BSD
//
// glibc's malloc gets memory by calls within libc, which no wrapper sees. So we look at a block now
// and then, and tell from the word in front of it where it lies:
//
//   below the break      the first thread's heap, which grows by 128 KiB
//   in an arena's heap   64 MiB, aligned, opened a page at a time; for the other threads
//   in its own mapping   a block of 128 KiB or more
//
// A fault gives a huge page only if its whole window is there already, so the first two are grown
// ahead of need. mallopt(M_TOP_PAD) would do that, but it overrides the user's tuning, keeps freed
// memory, and gives each idle thread a huge page.

#include "glibc.h"

#include "advice.h"
#include "break.h"
#include "ledger.h"
#include "machine.h"
#include "seams.h"

// These have been so since glibc 2.10, and debuggers rely on them.
enum { HAS_OWN_MAPPING = 2, IS_IN_AN_ARENA = 4, SIZE_FLAGS = 7 };
#define ARENA_HEAP_SIZE (UINT64_C(64) << 20)
#define LARGEST_THRESHOLD (UINT64_C(32) << 20)

struct block_header {
  uint64_t offset_in_mapping, size_and_flags;
};

struct arena_heap {
  uint64_t arena, previous, size, opened_size;
};

static const struct block_header *header_of(const void *block) {
  return (const struct block_header *)((uintptr_t)block - sizeof(struct block_header));
}

// The arena's lock guards one of the flags, and we do not hold it.
static uint64_t size_and_flags_of(const void *block) {
  return LOAD(header_of(block)->size_and_flags);
}

uint64_t size_of_block(const void *block) {
  return block ? size_and_flags_of(block) & ~(uint64_t)SIZE_FLAGS : 0;
}

struct range own_mapping_of(const void *block) {
  if (!block || !(size_and_flags_of(block) & HAS_OWN_MAPPING))
    return range_at(0, 0);
  uint64_t header = (uintptr_t)header_of(block);
  return (struct range){header - header_of(block)->offset_in_mapping,
                        header + size_of_block(block)};
}

// Each step leaves a window that only a collapse makes huge. Before Linux 6.1 there is none.
static uint64_t step_size(void) {
  bool can_collapse = sys_madvise(range_at(0, 0), LINUX_MADV_COLLAPSE) == 0;
  return can_collapse ? 2 * process.window : LARGEST_THRESHOLD - 2 * process.window;
}

static uint64_t grown_up_to; // where we left the break, or 0 if it would not move

// Waiting for the next boundary would leave the window of the break to 512 small faults.
static bool has_used_up_growth(void) {
  uint64_t end = LOAD(grown_up_to);
  return end && current_break() > end && EXCHANGE(grown_up_to, 0);
}

// Allocates a block and frees it, which leaves the heap larger by that much. The first such block
// gets its own mapping. Freeing that makes glibc take this size from the heap from then on, and
// keep twice as much before it trims, unless the user has fixed those thresholds.
static void grow_first_heap(void) {
  static bool has_raised_threshold;
  uint64_t step = step_size();
  if (step + process.window >= LARGEST_THRESHOLD || !may_map_ahead())
    return;
  if (!EXCHANGE(has_raised_threshold, true))
    next.free(next.malloc(step + process.window / 2));
  // The header behind the block is written, so it must fall just past a boundary.
  uint64_t end = current_break();
  next.free(next.malloc(align_down(end, process.window) + step - end + process.window / 8));
  STORE(grown_up_to, follow_break() ? current_break() : 0);
}

// Only what glibc has opened. It cannot go away while we hold a block in it.
static void advise_arena_heap(uint64_t start) {
  static uint64_t last_seen[64];
  const struct arena_heap *heap = (const struct arena_heap *)start;
  struct range whole = range_at(start, ARENA_HEAP_SIZE);
  struct range used = whole_windows(range_at(start, LOAD(heap->opened_size)));
  if (EXCHANGE(last_seen[start / ARENA_HEAP_SIZE % COUNT_OF(last_seen)], used.end) == used.end)
    return;
  if (!range_size(used)) { // it is new, and another may have been here before
    record(whole, UNSEEN);
    return;
  }
  if (!is_large_with(used))
    return;
  if (advise_used(used))
    collapse_windows(used);
}

// Each advised block is two more mappings, and the kernel allows a process 65,530.
static bool is_worth_splitting_off(struct range windows) {
  return range_size(windows) > total_recorded(GRANTED) / 8192;
}

// The ends are left as they are, so that the kernel joins the next block to this one.
static void treat_own_mapping(struct range mapping) {
  struct range windows = whole_windows(mapping);
  if (windows.start == mapping.start && range_size(windows))
    windows.start += process.window; // it holds the header, and so has a small page already
  if (is_worth_splitting_off(windows))
    advise_fresh(windows);
  if (!process_is_large() && !range_size(windows))
    record(mapping, LEFT_SMALL);
  mend_seams(mapping);
}

void inspect_block(void *block) {
  if (!block)
    return;
  if (size_and_flags_of(block) & HAS_OWN_MAPPING)
    treat_own_mapping(own_mapping_of(block));
  else if (size_and_flags_of(block) & IS_IN_AN_ARENA)
    advise_arena_heap(align_down((uintptr_t)block, ARENA_HEAP_SIZE));
  else if (follow_break() || has_used_up_growth())
    grow_first_heap();
}

// Moving a huge page to an unaligned address splits it. From Linux 6.7, a mapping is given an
// aligned address if its size is a whole number of windows.
static size_t size_for_whole_windows(const void *block, size_t size) {
  uint64_t overhead = header_of(block)->offset_in_mapping + 4 * sizeof(struct block_header);
  if (size < 4 * process.window || size > PTRDIFF_MAX || !process_is_large() || !may_map_ahead())
    return size;
  return align_up(size + overhead, process.window) - overhead;
}

// glibc resizes it by mremap, for which it must be one mapping again.
void *resize_own_mapping(void *block, size_t size) {
  struct range old = own_mapping_of(block);
  enum origin origin = origin_of(old);
  if (origin == ORIGIN_ADVISED)
    sys_madvise(old, MADV_HUGEPAGE);
  record(whole_windows(old), UNSEEN);
  void *resized = next.realloc(block, size_for_whole_windows(block, size));
  struct range now = own_mapping_of(resized || !size ? resized : block);
  if (range_size(now) >= process.window)
    notice_resized(origin == ORIGIN_UNKNOWN ? ORIGIN_LEFT_SMALL : origin, now);
  return resized;
}
