// SPDX-License-Identifier: 0BSD
//
// The hugetlb method: a copy of the code on pages of the administrator's reserved pool.

#include "methods.h"
#include "site.h"
#include "sys.h"

static long stage_hugetlb(struct job *job) {
  // The size is explicit because the pool's default may be 1 GiB.
  unsigned size_flag = (unsigned)__builtin_ctzll(job->image.window_size) << LINUX_MAP_HUGE_SHIFT;
  long staged = sys_mmap(window_at(job, 0), PROT_READ | PROT_WRITE,
                         PRIVATE_ANONYMOUS | MAP_HUGETLB | (int)size_flag, -1, 0);
  if (staged < 0)
    return CAUSE_NO_HUGE_PAGE + staged;
  // A cgroup's limit applies at the first fault. A store would get SIGBUS, this gets an error.
  return fill_anonymous(job, staged,
                        sys_madvise(window_at(job, staged), LINUX_MADV_POPULATE_WRITE));
}

long apply_hugetlb(struct job *job) {
  return replace_window(job, stage_hugetlb);
}
