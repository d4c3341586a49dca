// SPDX-License-Identifier: 0BSD
#ifndef HUGEALIGN_REPORT_H
#define HUGEALIGN_REPORT_H

#include "include/hugealign.h"
#include "job.h"

// Fills RESULT from the page tables. Returns whether "require" is met.
INTERNAL bool make_report(const struct task *task, struct hugealign_result *result);

#endif
