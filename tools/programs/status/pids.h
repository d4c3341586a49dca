// SPDX-License-Identifier: MIT
#ifndef HUGEALIGN_STATUS_PIDS_H
#define HUGEALIGN_STATUS_PIDS_H

// Which processes to look at, and how they were started. A search leaves out this process and
// hugealign's watchers.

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

// TEXT may hold several, as "$(pgrep name)" gives them. Exits if one is not a number.
void add_named_pids(struct pids *pids, char *text);

void add_all_pids(struct pids *pids);

// Those of the cgroup and of all below it. PATH is in /sys/fs/cgroup, or relative to that. Returns
// false if there is no such cgroup.
bool add_pids_of_cgroup(struct pids *pids, const char *path);

const char *command_of(int pid);

// As the process was started with it. May be null.
const char *variable_of(int pid, const char *name);

#endif
