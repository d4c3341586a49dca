// SPDX-License-Identifier: MIT
#ifndef HUGEALIGN_COLLAPSE_COLLAPSE_H
#define HUGEALIGN_COLLAPSE_COLLAPSE_H

#include "lib/proc/collapsible.h"
#include "lib/proc/system.h"
#include <jansson.h>

#define MILLISECOND UINT64_C(1000000)
#define SECOND (1000 * MILLISECOND)

// How long to wait after each collapse.
struct pace {
  clockid_t clock;               // the CPU time of the process that is collapsed
  uint64_t sampled_at, cpu_then; // the start of the current sample of its load
  bool is_idle;
};

void sleep_ns(uint64_t time);

struct pace start_pace(int pid);

// After a collapse that took this much of our CPU time, and of real time.
void rest(struct pace *pace, uint64_t cpu_time, uint64_t real_time);

struct outcome {
  struct data_use after; // as smaps shows it after the pass
  uint64_t collapsed;    // how much more that is than before; in a dry run, what would be tried
};

// One pass over the memory of one process.
struct pass {
  int pid, pidfd;
  bool is_dry_run;
  uint64_t added; // the pages that collapses have filled in, in bytes; earlier passes count too

  enum cause_kind stop; // why it did nothing, or ended early
  struct outcome outcomes[MEMORY_COUNT];
  uint64_t copy_on_write, refused; // bytes that a later pass may get
  uint64_t collapse_cpu_time;
};

void make_pass(struct pass *pass);

uint64_t collapsed_bytes(const struct pass *pass);
int exit_status_of(enum cause_kind stop);

// ADDED is the memory that this pass took. With a list of PROCESSES, the pass is appended to that
// and not printed.
void report_pass(const struct pass *pass, uint64_t added, json_t *processes);

#endif
