// SPDX-License-Identifier: 0BSD
//
// Private memory that an allocator asks of mmap. The call goes on to the next in line as it came,
// at most with an aligned address as its hint, and the result is advised as a whole.

#include "private.h"

#include "advice.h"
#include "ledger.h"
#include "seams.h"

// Any other flag, such as MAP_STACK or MAP_HUGETLB, says that this is no heap.
#define FLAGS_OF_A_HEAP                                                                            \
  (MAP_FIXED | LINUX_MAP_FIXED_NOREPLACE | MAP_NORESERVE | MAP_POPULATE | MAP_LOCKED)

bool is_heap_request(struct map_call call) {
  return (call.flags & ~FLAGS_OF_A_HEAP) == PRIVATE_ANONYMOUS && call.prot == READ_WRITE &&
         call.size && !call.offset;
}

// Whether the pages on both sides of ADDRESS are in one of the kernel's mappings. We ask to grow
// them in place over the first stack, which must fail, and the error tells whether there was one.
static bool is_joined_at(uint64_t address) {
  struct range both = range_at(address - process.base_page, 2 * process.base_page);
  if (both.end > process.first_stack)
    return false;
  uint64_t grown_size = process.first_stack + process.base_page - both.start;
  return sys_call(SYS_mremap, both.start, range_size(both), grown_size, 0).error == ENOMEM;
}

// HotSpot's serial collector grows its heap by 192 KiB, and fills each piece before the next.
static void collapse_completed_window(struct range piece) {
  struct range window = range_at(align_down(piece.start, process.window), process.window);
  if (piece.end >= window.end && !bytes_recorded(window, REFUSED))
    collapse_windows(window);
}

// A piece at an address of the program's choice may replace part of a mapping. The kernel joins
// them again only if they are advised alike, and only then can mremap move the whole.
static void treat_placed_piece(struct range range) {
  bool is_large = range_size(range) >= process.window, has_advised = total_recorded(GRANTED);
  if (!is_large && !has_advised)
    return;
  int joints = is_joined_at(range.start) + is_joined_at(range.end);
  if (joints >= (is_large ? 2 : 1))
    return;
  if (!has_advised) {
    advise_fresh(range);
  } else if (is_large) {
    if (grant(range))
      sys_madvise(range, MADV_HUGEPAGE);
  } else if (allowance_covers(process.window) && !sys_madvise(range, MADV_HUGEPAGE) &&
             (is_joined_at(range.start) || is_joined_at(range.end))) {
    record(range, GRANTED);
    collapse_completed_window(range);
  }
}

// Linux aligns such a mapping by itself from 6.7. Other sizes are best packed without gaps.
static bool is_worth_aligning(struct map_call call) {
  return call.size % process.window == 0 &&
         !(call.flags & (MAP_FIXED | LINUX_MAP_FIXED_NOREPLACE)) && process_is_large();
}

// jemalloc maps two windows for the arena of a thread that has allocated one byte.
static bool thread_is_busy(uint64_t size) {
  static PER_THREAD uint64_t bytes_mapped;
  bytes_mapped += size;
  return bytes_mapped > 2 * process.window;
}

static PER_THREAD struct range last_advised;

static void treat_new_mapping(struct range range) {
  bool is_busy = thread_is_busy(range_size(range));
  if (is_busy && range_size(range) >= process.window)
    last_advised = advise_fresh(range) ? range : range_at(0, 0);
  else if (!process_is_large() || range_size(range) >= process.window)
    record(range, LEFT_SMALL);
  if (is_busy)
    mend_seams(range);
}

void *map_private(struct map_call call) {
  void *wanted = call.hint;
  if (!wanted && is_worth_aligning(call))
    call.hint = aligned_room(call.size);
  void *start = pass_on(call);
  if (start == wanted)
    treat_placed_piece(pages_at(start, call.size));
  else if (start != MAP_FAILED && call.size >= SMALLEST_PIECE)
    treat_new_mapping(pages_at(start, call.size));
  return start;
}

// Coroutine libraries map a stack without MAP_STACK, and at once put a guard at its low end.
void notice_guard(struct range guard) {
  enum { LARGEST_GUARD = 64 << 10, LARGEST_STACK = 64 << 20 };
  struct range stack = last_advised;
  if (guard.start != stack.start || range_size(guard) > LARGEST_GUARD ||
      range_size(stack) > LARGEST_STACK || !bytes_recorded(stack, GRANTED))
    return;
  sys_madvise(stack, MADV_NOHUGEPAGE);
  record(stack, REFUSED);
}

// A guard page or a trimmed edge leaves its window as it is recorded.
void forget(struct range range) {
  if (overlap(range, last_advised))
    last_advised = range_at(0, 0);
  if (range_size(range) >= SMALLEST_PIECE)
    record(range, UNSEEN);
}

// Only a whole window is known to be of this mapping, and not of a neighbour.
enum origin origin_of(struct range range) {
  struct range windows = whole_windows(range);
  if (bytes_recorded(range, REFUSED))
    return ORIGIN_REFUSED;
  if (bytes_recorded(range_size(windows) ? windows : range, GRANTED))
    return ORIGIN_ADVISED;
  return bytes_recorded(windows, LEFT_SMALL) ? ORIGIN_LEFT_SMALL : ORIGIN_UNKNOWN;
}

// The kernel keeps a mapping's advice as it grows.
void notice_resized(enum origin origin, struct range range) {
  if (origin == ORIGIN_REFUSED)
    record(range, REFUSED);
  else if (origin == ORIGIN_ADVISED)
    grant_again(range);
  else if (origin == ORIGIN_LEFT_SMALL && is_large_with(range))
    advise_used(range);
}
