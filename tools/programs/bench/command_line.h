// SPDX-License-Identifier: MIT
#ifndef HUGEALIGN_BENCH_COMMAND_LINE_H
#define HUGEALIGN_BENCH_COMMAND_LINE_H

// An arm's command line. One list of words is both what is timed and what is printed.

#include "bench.h"

// Sets the arm's flags for the launcher.
void choose_flags(const struct bench *bench, struct arm *arm);

// Ends with a null, and belongs to the innermost scope.
const char *const *words_to_run(const struct bench *bench, const struct arm *arm);

// For the user to paste.
const char *command_line_for(const struct bench *bench, const struct arm *arm);

// Lines that say what that line costs, other than memory. May be empty.
const char *costs_of(const struct bench *bench, const struct arm *arm);

#endif
