// SPDX-License-Identifier: 0BSD
#ifndef HUGEALIGN_OBJECT_H
#define HUGEALIGN_OBJECT_H

// What the three ways into the stub have in common.

#include "include/hugealign.h"
#include "job.h"

// Applies the words of TEXT, which may be null, and complains about unknown ones.
INTERNAL void add_options(struct task *task, const char *text);

// Asks the kernel for its huge page size and policy, once the options and the base page are in.
INTERNAL void probe_machine(struct task *task);

// Treats the task's object, and logs it if the options say so. RESULT may be null. Returns false
// if "require" is set and not met, or ends the process for that if MAY_EXIT.
INTERNAL bool run_task(struct task *task, struct hugealign_result *result, bool may_exit);

// For an object that did not ask for it. One that is smaller than a window is passed in silence.
INTERNAL void run_for_bystander(struct task *task);

#endif
