// SPDX-License-Identifier: 0BSD
//
// Emptying a window of the page cache, so that the next fault can read it as one huge page.
// That takes two calls: one unmaps the pages, one drops those that nobody maps. If this code is
// in the window, merely returning from the first call maps some of them again.

#include "methods.h"
#include "pages.h"
#include "sys.h"

#define STUB_REACH UINT64_C(65536) // all of the stub is this close to any of its functions

static bool run_from_elsewhere(const uint64_t *calls) {
  struct range code = arch_two_syscalls();
  long address = sys_mmap(range_at(0, 1), PROT_READ | PROT_WRITE, PRIVATE_ANONYMOUS, -1, 0);
  if (address < 0)
    return false;
  struct range copy = range_at(address, range_size(code));
  arch_copy(copy.start, code.start, range_size(code));
  arch_sync_code(copy);
  bool executable = sys_mprotect(copy, PROT_READ | PROT_EXEC) == 0;
  if (executable)
    ((void (*)(const uint64_t *))address)(calls);
  sys_munmap(copy);
  return executable;
}

bool evict_window(struct job *job) {
  struct range live = job_range(job);
  // Pages that another process maps would stay, and the rest would be read again for nothing.
  sys_madvise(live, LINUX_MADV_POPULATE_READ);
  if (page_traits(job, live.start) & ~PAGE_ABSENT)
    return false;

  uint64_t size = range_size(live);
  if ((uintptr_t)evict_window - live.start + STUB_REACH < size + 2 * STUB_REACH) {
    const uint64_t calls[] = {
        SYS_madvise,  live.start,         size, MADV_DONTNEED,       0, SYS_fadvise64,
        job->file_fd, job->window.offset, size, POSIX_FADV_DONTNEED,
    };
    // The first fault after the eviction will be this code's own.
    sys_madvise(live, MADV_HUGEPAGE);
    return run_from_elsewhere(calls);
  }
  sys_madvise(live, MADV_DONTNEED);
  return sys4(SYS_fadvise64, job->file_fd, job->window.offset, size, POSIX_FADV_DONTNEED) == 0;
}
