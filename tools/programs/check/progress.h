// SPDX-License-Identifier: MIT
#ifndef HUGEALIGN_CHECK_PROGRESS_H
#define HUGEALIGN_CHECK_PROGRESS_H

// A count of files on a terminal, once a scan takes a while.

#include "runtime/plan/basics.h"

struct progress {
  uint64_t files, next_ms;
  bool shown;
};

// Counts one more file.
void show_progress(struct progress *progress, bool quiet);
void hide_progress(struct progress *progress);

#endif
