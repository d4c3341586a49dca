// SPDX-License-Identifier: MIT
#ifndef HUGEALIGN_PROC_PIDS_H
#define HUGEALIGN_PROC_PIDS_H

// Which processes there are, and how they were started. A search leaves out this process.

#include "runtime/plan/basics.h"

struct pid {
  int number;
  bool is_named; // else it was found, and may be gone or closed to us without that being an error
};

// Holds no process twice. The owner frees LIST.
struct pids {
  struct pid *list;
  size_t count;
};

void add_pid(struct pids *pids, int number, bool is_named);

// An argument may hold several, as "$(pgrep name)" gives them. Returns null, or what is wrong.
const char *add_named_pids(struct pids *pids, char **arguments);

// Returns false if /proc cannot be read.
bool add_all_pids(struct pids *pids);

// Adds the descendants of those that PIDS holds, each after its parent. Zombies count, since their
// other threads may run on.
void add_descendants(struct pids *pids);

// Those of the cgroup and of all below it. PATH is in /sys/fs/cgroup, or relative to that. Returns
// null, or that there is no such cgroup.
const char *add_pids_of_cgroup(struct pids *pids, const char *path);

// Fields of /proc/PID/stat, by their numbers in proc(5).
enum stat_field {
  STAT_PARENT = 4,
  STAT_MINOR_FAULTS = 10,
  STAT_MAJOR_FAULTS = 12,
  STAT_START_TICKS = 22,
  STAT_RESIDENT_PAGES = 24,
};

// 0 if STAT, the text of that file, is empty.
uint64_t stat_field(const char *stat, enum stat_field field);

// A descriptor that stays with the process, whoever gets its id next. Negative on failure.
int open_pidfd(int pid);

const char *command_of(int pid);

// As the process was started with it. May be null.
const char *variable_of(int pid, const char *name);

#endif
