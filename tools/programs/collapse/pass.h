// SPDX-License-Identifier: MIT
#ifndef HUGEALIGN_COLLAPSE_PASS_H
#define HUGEALIGN_COLLAPSE_PASS_H

// One pass over the memory of one process.

#include "lib/proc/collapsible.h"

struct outcome {
  struct data_use after; // as smaps shows it after the pass
  uint64_t collapsed;    // how much more that is than before; in a dry run, what would be tried
};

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

#endif
