// SPDX-License-Identifier: 0BSD
//
// Private memory that an allocator asks of mmap. The call goes on to the next in line as it came,
// at most with an aligned address as its hint, and the result is advised as a whole.

#include "private.h"

#include "advice.h"
#include "ledger.h"
#include "slices.h"

// Any other flag, such as MAP_STACK or MAP_HUGETLB, says that this is no heap.
#define FLAGS_OF_A_HEAP                                                                            \
  (MAP_FIXED | LINUX_MAP_FIXED_NOREPLACE | MAP_NORESERVE | MAP_POPULATE | MAP_LOCKED)

bool is_heap_request(struct map_call call) {
  return (call.flags & ~FLAGS_OF_A_HEAP) == PRIVATE_ANONYMOUS && call.prot == READ_WRITE &&
         call.size && !call.offset;
}

// A piece that is mapped over part of a mapping must be advised as that is. The kernel then joins
// them again, and mremap can move the whole.
static void *map_fixed(struct map_call call) {
  struct range range = pages_at(call.hint, call.size);
  bool amid_advised = bytes_recorded(range, GRANTED);
  bool amid_small = bytes_recorded(range, LEFT_SMALL) >= call.size && !amid_advised;
  clear_slices_from(range);
  void *start = pass_on(call);
  if (start == MAP_FAILED)
    return start;
  if (amid_advised && grant(range))
    sys_madvise(range, MADV_HUGEPAGE);
  else if (!amid_small && call.size >= process.window)
    advise_fresh(range);
  return start;
}

// Linux aligns such a mapping by itself from 6.7. Other sizes are best packed without gaps.
static bool is_worth_aligning(struct map_call call) {
  return call.size % process.window == 0 && !(call.flags & LINUX_MAP_FIXED_NOREPLACE) &&
         process_is_large();
}

void *map_private(struct map_call call) {
  if (call.flags & MAP_FIXED)
    return map_fixed(call);
  void *start = call.hint || call.flags != PRIVATE_ANONYMOUS ? NULL : take_slice(call.size);
  if (start)
    return start;
  if (call.hint)
    clear_slices_from(pages_at(call.hint, call.size));
  else if (is_worth_aligning(call))
    call.hint = aligned_room(call.size);
  start = pass_on(call);
  if (start != MAP_FAILED && call.size >= process.window)
    advise_fresh(pages_at(start, call.size));
  else if (start != MAP_FAILED && call.size >= SMALLEST_SLICE && !process_is_large())
    record(pages_at(start, call.size), LEFT_SMALL);
  return start;
}

// A guard page or a trimmed edge leaves its window as it is recorded.
void forget(struct range range) {
  clear_slices_from(range);
  if (range_size(range) >= SMALLEST_SLICE)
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
  else if (origin == ORIGIN_LEFT_SMALL && !(process_is_large() && advise_used(range)))
    record(range, LEFT_SMALL);
}
