// SPDX-License-Identifier: MIT
#ifndef HUGEALIGN_COLLAPSE_REPORT_H
#define HUGEALIGN_COLLAPSE_REPORT_H

#include "pass.h"
#include <jansson.h>

uint64_t collapsed_bytes(const struct pass *pass);
int exit_status_of(enum cause_kind stop);

// ADDED is the memory that this pass took. With a list of PROCESSES, the pass is appended to that
// and not printed.
void report_pass(const struct pass *pass, uint64_t added, json_t *processes);

#endif
