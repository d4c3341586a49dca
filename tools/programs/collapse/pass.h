// SPDX-License-Identifier: MIT
#ifndef HUGEALIGN_COLLAPSE_PASS_H
#define HUGEALIGN_COLLAPSE_PASS_H

// One pass over the memory of one process.

#include "lib/proc/collapsible.h"

// Why a pass did nothing, or ended early. X(constant, name, exit status, message)
#define FOR_EACH_STOP(X)                                                                           \
  X(STOP_NONE, NULL, EXIT_GOOD, NULL)                                                              \
  X(STOP_GONE, "gone", EXIT_TROUBLE,                                                               \
    "there is no such process, or it is a kernel thread. Look up its id again")                    \
  X(STOP_UNREADABLE, "permission-denied", EXIT_TROUBLE,                                            \
    "permission denied. Run as root, or with CAP_SYS_NICE, CAP_SYS_PTRACE and "                    \
    "CAP_DAC_READ_SEARCH")                                                                         \
  X(STOP_NO_CAPABILITY, "no-capability", EXIT_TROUBLE,                                             \
    "process_madvise needs CAP_SYS_NICE, even for your own processes. Run as root, outside any "   \
    "user namespace")                                                                              \
  X(STOP_YOUNG, "too-young", EXIT_FINDING,                                                         \
    "it has only just started, and may be short-lived. Try again later, or name it by its id")     \
  X(STOP_TURNED_OFF, "turned-off", EXIT_FINDING,                                                   \
    "it has opted out, with PR_SET_THP_DISABLE or HUGEALIGN in its environment")                   \
  X(STOP_NEAR_LIMIT, "memory-limit", EXIT_FINDING,                                                 \
    "its cgroup or the machine has less than 5% of its memory left")                               \
  X(STOP_LIMIT_HIDDEN, "cgroup-hidden", EXIT_FINDING,                                              \
    "its memory limit cannot be read from this cgroup namespace. Run in the host's")               \
  X(STOP_NO_HUGE_PAGE, "no-huge-page", EXIT_FINDING,                                               \
    "the kernel found no free huge page, even by compaction. Try again when more memory is free")

#define AS_STOP(constant, ...) constant,
enum stop { FOR_EACH_STOP(AS_STOP) };

struct outcome {
  struct data_use after; // as smaps shows it after the pass
  uint64_t collapsed;    // how much more that is than before; in a dry run, what would be tried
};

struct pass {
  int pid, pidfd;
  bool is_dry_run;
  uint64_t added; // the pages that collapses have filled in, in bytes; earlier passes count too

  enum stop stop;
  struct outcome outcomes[MEMORY_COUNT];
  uint64_t copy_on_write, refused; // bytes that a later pass may get
  uint64_t collapse_cpu_time;
};

void make_pass(struct pass *pass);

#endif
