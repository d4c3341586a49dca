// SPDX-License-Identifier: 0BSD
//
// When memory is advised. A huge page costs a small process more than it gains, and a build starts
// thousands of those. So the first 8 MiB stay small, and up to 16 MiB while they are not touched.

#include "advice.h"

#include "ledger.h"
#include "machine.h"

static uint64_t head_start(void) {
  return max_u64(SMALL_HEAP_BYTES, 4 * process.window);
}

static bool exceeds_untouched_limit(uint64_t bytes) {
  return bytes > 2 * head_start();
}

// Page faults measure what is touched with no file to open. Those of code and stacks count too.
static bool has_touched_head_start(void) {
  uint64_t bytes = head_start() + head_start() / 8;
  struct usage usage = usage_so_far();
  return usage.peak_resident >= bytes &&
         usage.faults >= process.usage_at_start.faults + bytes / process.base_page;
}

bool process_is_large(void) {
  static bool is_large;
  if (LOAD(is_large))
    return true;
  uint64_t left = total_recorded(LEFT_SMALL);
  bool has_grown =
      exceeds_untouched_limit(left) || (left >= head_start() && has_touched_head_start());
  if (has_grown && !program_forbids_thp())
    STORE(is_large, true);
  return LOAD(is_large);
}

bool is_large_with(struct range range) {
  if (!process_is_large() && !bytes_recorded(range, REFUSED))
    record(range, LEFT_SMALL);
  return process_is_large();
}

bool advise_fresh(struct range range) {
  if (!is_large_with(range) || !grant(range)) {
    record(range, LEFT_SMALL);
    return false;
  }
  return sys_madvise(range, MADV_HUGEPAGE) == 0;
}

void advise_loaded(struct range windows) {
  struct range head = intersect(windows, range_at(windows.start, head_start()));
  if (process_is_large())
    head.end = head.start;
  if (head.end < windows.end)
    advise_used((struct range){head.end, windows.end});
  if (!bytes_recorded(head, REFUSED))
    record(head, LEFT_SMALL);
}

bool advise_used(struct range range) {
  return !bytes_recorded(range, REFUSED) && grant(range) && sys_madvise(range, MADV_HUGEPAGE) == 0;
}

void grant_again(struct range range) {
  if (!grant(range))
    sys_madvise(range, MADV_NOHUGEPAGE);
}

int collapse_windows(struct range range) {
  struct range windows = whole_windows(range);
  return range_size(windows) ? sys_madvise(windows, LINUX_MADV_COLLAPSE) : 0;
}

// The highest such address, so that one mapping after another makes no gaps.
void *aligned_room(uint64_t size) {
  struct range wanted = range_at(0, size + process.window);
  struct sys_result room = sys_mmap(wanted, PROT_NONE, PRIVATE_ANONYMOUS, NO_FILE, 0);
  if (room.error)
    return NULL;
  sys_munmap(range_at(room.value, range_size(wanted)));
  return (void *)align_down(room.value + process.window, process.window);
}
