// SPDX-License-Identifier: MIT

#include "collapsible.h"

#include "lib/base/text.h"
#include "pids.h"
#include "runtime/plan/options.h"
#include "system.h"

#include <sys/mman.h>
#include <unistd.h>

const char *memory_name(enum memory memory) {
  static const char *const names[] = {"code", "heap", "shared"};
  return names[memory];
}

enum memory memory_of(const struct mapping *m) {
  struct data_uses uses = {0};
  count_data(&uses, m);
  if (uses.heap.resident || uses.shared.resident)
    return uses.heap.resident ? MEMORY_HEAP : MEMORY_SHARED;
  return m->inode && (m->access & (PF_X | PF_W)) == PF_X ? MEMORY_CODE : MEMORY_COUNT;
}

// MADV_COLLAPSE itself pays no heed to "never".
struct cause cause_against_collapsing(void) {
  struct thp_setting setting = thp_enabled();
  if (says_never(&setting))
    return cause_with(CAUSE_THP_NEVER, .advice = format("write madvise to %s", setting.path));
  if (madvise(NULL, 0, LINUX_MADV_COLLAPSE) == 0)
    return NO_CAUSE;
  return *setting.word
             ? cause_with(CAUSE_KERNEL_TOO_OLD, .detail = "has no MADV_COLLAPSE", .advice = "6.1")
             : cause_with(CAUSE_THP_MISSING, .advice = "use one with CONFIG_TRANSPARENT_HUGEPAGE");
}

bool is_aligned_in_its_file(const struct mapping *m) {
  return !m->inode || (m->range.start - m->offset) % thp_size() == 0;
}

bool has_opted_out(int pid, enum memory memory) {
  struct options options = {.heap = true, .shared = true};
  parse_options(&options, variable_of(pid, "HUGEALIGN"), NULL);
  return has_disabled_thp(pid) || options.off || (memory == MEMORY_HEAP && !options.heap) ||
         (memory == MEMORY_SHARED && !options.shared);
}

static long call_kernel(long number, uint64_t a, uint64_t b, uint64_t c, uint64_t d) {
  return number == SYS_pread64 ? pread((int)a, (void *)(uintptr_t)b, c, (off_t)d)
                               : syscall(number, (long)a, (long)b, (long)c);
}

struct window_search search_mapping(const struct process *process, size_t index) {
  const struct mapping *m = &process->mappings[index];
  const struct mapping_extras *extras = &process->extras[index];
  struct window_search search = {
      .pagemap = {process->pagemap_fd, base_page_size(), call_kernel, {0}},
      .is_private = !m->inode};
  uint64_t small = m->resident - min_u64(m->resident, m->huge);
  uint64_t least = memory_of(m) == MEMORY_CODE ? 1 : thp_size() / 2;
  if (small < least || !is_aligned_in_its_file(m) || extras->refused || extras->lazily_freed)
    return search;
  search.rest = (struct range){max_u64(m->range.start, extras->stacks_end), m->range.end};
  if (scan_for_huge(process, range_at(m->range.start, base_page_size())) == UNKNOWN)
    search.huge_again = m->huge;
  return search;
}

bool next_small_window(struct window_search *search, struct small_window *window) {
  struct range range = take_small_window(&search->pagemap, &search->rest);
  if (!range_size(range))
    return false;
  uint64_t resident = bytes_with(&search->pagemap, range, PAGEMAP_PRESENT);
  bool is_full = is_dense(resident, range);
  bool is_copy_on_write = is_full && search->is_private &&
                          !is_dense(bytes_with(&search->pagemap, range, OWN_PAGE), range);
  *window = (struct small_window){range, resident, is_full && !is_copy_on_write, is_copy_on_write};
  return true;
}
