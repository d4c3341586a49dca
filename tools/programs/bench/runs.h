// SPDX-License-Identifier: MIT
#ifndef HUGEALIGN_BENCH_RUNS_H
#define HUGEALIGN_BENCH_RUNS_H

// One run of an arm: the command, or a server that is ready and the load on it.

#include "bench.h"
#include "kept.h"

struct run {
  struct bench *bench;
  const struct arm *arm;
  struct kept server; // unused for a command
  struct kept timed;  // waits until it is advanced
  double staging_seconds;
  struct sample sample; // once it has ended
  const char *failure;  // a line that says what went wrong, and then the last output
};

// finish_run() must follow.
struct run start_run(struct bench *bench, const struct arm *arm);

// Waits for it for SECONDS at most, and returns whether it has more to do.
bool advance(struct run *run, double seconds);

void finish_run(struct run *run);

void show_failure(const char *failure);

// Exits with FAILURE as its message, unless that is null or comes of Ctrl-C.
void give_up_on(const char *failure);

#endif
