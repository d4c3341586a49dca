// SPDX-License-Identifier: MIT
#ifndef HUGEALIGN_RUN_RUN_H
#define HUGEALIGN_RUN_RUN_H

#include "lib/launch/plan.h"

// At a launch: a line on stderr for each thing that falls short, and under "log" for each that does
// not.
void report_launch(const struct plan *plan);

// For --dry-run: all of the plan, on stdout.
void print_plan(const struct plan *plan);
void print_plan_as_json(const struct plan *plan);

// Makes the tmpfs for shared memory, which takes the right to mount. Returns the settings that tell
// the library of it, or "".
const char *provide_shared_tmpfs(void);

// Sets the variables that the command inherits.
void prepare_environment(const struct plan *plan);

// Starts the process that tells needrestart of an upgrade. It ends with the last user of the
// copies. ARGV is our own, which it wipes. Returns false where there can be none.
bool watch_for_upgrades(const struct staging *staging, char **argv);

#endif
