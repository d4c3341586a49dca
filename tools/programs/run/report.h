// SPDX-License-Identifier: MIT
#ifndef HUGEALIGN_RUN_REPORT_H
#define HUGEALIGN_RUN_REPORT_H

#include "lib/launch/plan.h"

// At a launch: a line on stderr for each thing that falls short, and under "log" for each that does
// not.
void report_launch(const struct plan *plan);

// For --dry-run: all of the plan, on stdout.
void print_plan(const struct plan *plan, bool json);

#endif
