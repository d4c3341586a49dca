// SPDX-License-Identifier: MIT
#ifndef HUGEALIGN_STATUS_GATES_H
#define HUGEALIGN_STATUS_GATES_H

// The thresholds of the command line. Each failure is told on stderr.

#include "lib/inspect/inspection.h"

struct gate {
  bool is_set;
  double percent;
  size_t judged; // processes so far
};

struct gates {
  const char *glob; // the objects to judge; null for the main program
  struct gate code, data[MEMORY_COUNT];
};

// A process that a search has found, and was not named, is judged only on what it has enough of.
bool passes_gates(struct gates *gates, const struct inspection *inspection, bool is_named);

// A gate that has met nothing to judge fails.
bool all_gates_have_judged(const struct gates *gates);

#endif
