// SPDX-License-Identifier: MIT
#ifndef HUGEALIGN_STATUS_PIDS_H
#define HUGEALIGN_STATUS_PIDS_H

// Which processes to look at. Each function exits with a message on bad input.

#include <stdbool.h>
#include <stddef.h>

struct pid {
  int number;
  bool is_named; // else it was found, and may be gone or closed to us without that being an error
};

struct pids {
  struct pid *list;
  size_t count;
};

// TEXT may hold several, as "$(pgrep name)" gives them.
void add_named_pids(struct pids *pids, char *text);

void add_all_pids(struct pids *pids);

// Those of the cgroup and of all below it. PATH is in /sys/fs/cgroup, or relative to that.
void add_pids_of_cgroup(struct pids *pids, const char *path);

#endif
