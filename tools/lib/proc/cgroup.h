// SPDX-License-Identifier: MIT
#ifndef HUGEALIGN_PROC_CGROUP_H
#define HUGEALIGN_PROC_CGROUP_H

#include "lib/base/cause.h"
#include "runtime/plan/basics.h"

struct limit {
  uint64_t bytes;
  const char *path;      // the file that sets it; null if there is no limit
  const char *unlimited; // what to write there to lift it
};

// The tightest limits of this process's cgroup and those above it, in either cgroup version.
struct limit memory_limit(void);
struct limit hugetlb_limit(uint64_t page_size);

// How much more memory that cannot be reclaimed this process may take, by the machine and by its
// cgroup. The path is that of the limit that decides, or null if the machine does.
struct limit memory_to_spare(void);

// Whether the machine or a cgroup of PID has hardly any memory left, or that cgroup is outside our
// cgroup namespace.
enum cause_kind limit_against_collapsing(int pid);

// The service or container that the cgroup at PATH belongs to.
const char *unit_of_cgroup(const char *path);
const char *unit_of_process(int pid);

#endif
