// SPDX-License-Identifier: MIT
#ifndef HUGEALIGN_STATUS_METRICS_H
#define HUGEALIGN_STATUS_METRICS_H

#include "lib/inspect/units.h"

// Leaves out objects that GLOB, if any, does not match.
void collect_process_metrics(const struct inspection *inspection, const char *glob);
void collect_unit_metrics(const struct unit *unit);

// Prints what was collected, and COUNTS.
void print_metrics(struct process_counts counts);

#endif
