// SPDX-License-Identifier: MIT
#ifndef HUGEALIGN_PROC_CGROUP_H
#define HUGEALIGN_PROC_CGROUP_H

#include "runtime/plan/basics.h"

struct limit {
  uint64_t bytes;
  const char *path;      // the file that sets it; null if there is no limit
  const char *unlimited; // what to write there to lift it
};

// The tightest limits of this process's cgroup and those above it, in either cgroup version.
struct limit memory_limit(void);
struct limit hugetlb_limit(uint64_t page_size);

#endif
