// SPDX-License-Identifier: MIT
#ifndef HUGEALIGN_BENCH_STAGING_H
#define HUGEALIGN_BENCH_STAGING_H

// Every arm runs from staged copies, on a tmpfs with or without huge pages. So the baseline is
// small whatever the page cache holds. A keeper stages them before the clock starts, and the
// launcher then finds them in place.

#include "bench.h"
#include "keeper.h"
#include <time.h>

// Keeps those of FOUND that are worth staging, and decides whether they can be.
void choose_files(struct bench *bench, const struct file_list *found, struct timespec run_began);

// Null if there are none.
const struct file_list *files_to_stage(const struct bench *bench, const struct arm *arm);

// For a keeper. Returns null, or what went wrong.
const char *stage_for_a_run(const struct job *job);

#endif
