// SPDX-License-Identifier: MIT
#ifndef HUGEALIGN_STATUS_STATUS_H
#define HUGEALIGN_STATUS_STATUS_H

#include "lib/inspect/inspection.h"
#include <jansson.h>

// A threshold of the command line. Each failure is told on stderr.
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

// These leave out objects that GLOB, if any, does not match.
void print_inspection(const struct inspection *inspection, const char *glob);
json_t *inspection_as_json(const struct inspection *inspection, const char *glob);
void collect_process_metrics(const struct inspection *inspection, const char *glob);

void print_unit(const struct unit *unit);
json_t *unit_as_json(const struct unit *unit);
void collect_unit_metrics(const struct unit *unit);

// Prints what was collected, and COUNTS.
void print_metrics(struct process_counts counts);

#endif
