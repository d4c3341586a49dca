// SPDX-License-Identifier: MIT
#ifndef HUGEALIGN_BENCH_STAGING_H
#define HUGEALIGN_BENCH_STAGING_H

// Every arm runs from staged copies, on a tmpfs with or without huge pages. So the baseline is
// small whatever the page cache holds. A keeper stages them before the clock starts, and the
// launcher then finds them in place.

#include "asking.h"
#include "keeper.h"
#include <time.h>

// Keeps the files that PLAN would stage, and decides whether we can.
void choose_files(struct bench *bench, const struct launcher_plan *plan, struct timespec run_began);

// Null if there are none.
const struct file_list *files_to_stage(const struct bench *bench, const struct arm *arm);

// For a keeper. Returns null, or what went wrong.
const char *stage_for_a_run(const struct job *job);

#endif
