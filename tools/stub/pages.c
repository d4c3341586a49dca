// SPDX-License-Identifier: 0BSD
//
// Questions to the page tables. pagemap answers in time proportional to the range. smaps is the
// fallback, as it walks every mapping below the range and only gives sums for whole mappings.

#include "pages.h"

#include "../plan/pagemap.h"
#include "sys.h"

static int pagemap_fd(struct job *job) {
  if (job->pagemap_fd == NOT_OPENED)
    job->pagemap_fd = sys_open("/proc/self/pagemap");
  return job->pagemap_fd;
}

unsigned page_traits(struct job *job, uint64_t start) {
  uint64_t entries[256]; // half a window, to spare the stack
  uint64_t page = start / job->image.base_page;
  uint64_t left = job->image.window_size / job->image.base_page;
  unsigned traits = 0;
  while (left) {
    long count = sys4(SYS_pread64, pagemap_fd(job), (uintptr_t)entries,
                      min_u64(left * 8, sizeof entries), page * 8) >>
                 3;
    if (count <= 0)
      return PAGE_UNKNOWN;
    page += count;
    left -= count;
    while (count--) {
      // NOLINTNEXTLINE(clang-analyzer-core.uninitialized.Assign): the system call filled it
      uint64_t entry = entries[count];
      if (entry_is_modified(entry))
        traits |= PAGE_MODIFIED;
      if (!(entry & PAGEMAP_PRESENT))
        traits |= PAGE_ABSENT;
      else if (!(entry & PAGEMAP_EXCLUSIVE))
        traits |= PAGE_MAPPED_ELSEWHERE;
    }
  }
  return traits;
}

OWN_FRAME static bool smaps_shows_huge(const struct job *job, uint64_t start) {
  uint64_t size = job->image.window_size;
  struct maps maps;
  const struct mapping *m = &maps.current;
  open_maps(&maps, range_at(start, 1), true);
  bool huge = next_mapping(&maps) && m->range.end - start >= size &&
              m->huge >= align_down(m->range.end, size) - align_up(m->range.start, size);
  close_maps(&maps);
  return huge;
}

bool is_huge(struct job *job, uint64_t start) {
  touch(&job->image, start);
  struct scan_region found = {0};
  struct scan_request request = huge_scan(window_at(job, start), &found);
  if (sys4(SYS_ioctl, pagemap_fd(job), SCAN_IOCTL, (uintptr_t)&request, 0) >= 0)
    return range_size(found.range) == job->image.window_size;
  return !(page_traits(job, start) & PAGE_ABSENT) && smaps_shows_huge(job, start);
}

OWN_FRAME static long check_unmodified_by_smaps(const struct job *job) {
  long failure = 0;
  struct maps maps;
  for (open_maps(&maps, job_range(job), true); next_mapping(&maps);)
    if (maps.current.modified)
      failure = CAUSE_MODIFIED;
  return close_maps(&maps) ? failure : CAUSE_NO_PROC;
}

long check_unmodified(struct job *job) {
  unsigned traits = page_traits(job, job->window.start);
  if (traits & PAGE_UNKNOWN)
    return check_unmodified_by_smaps(job);
  return traits & PAGE_MODIFIED ? CAUSE_MODIFIED : 0;
}

long collapse(struct range range) {
  long result = -EAGAIN;
  for (int tries = 0; tries < 3 && result == -EAGAIN; tries++)
    result = sys_madvise(range, LINUX_MADV_COLLAPSE);
  return result;
}

long touch(const struct image *image, uint64_t address) {
  return sys_madvise(range_at(address, image->base_page), LINUX_MADV_POPULATE_READ);
}
