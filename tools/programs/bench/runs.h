// SPDX-License-Identifier: MIT
#ifndef HUGEALIGN_BENCH_RUNS_H
#define HUGEALIGN_BENCH_RUNS_H

// One run of an arm: the command, or a server that is ready and the load on it.

#include "bench.h"
#include "keeper.h"

struct run {
  const struct bench *bench;
  const struct arm *arm;
  struct kept server; // unused for a command
  struct kept timed;  // held until it is advanced
  double seconds;
};

struct run start_run(const struct bench *bench, const struct arm *arm);

// Lets it go on for SECONDS at most, and returns whether it has more to do. Exits with a message if
// it fails or takes too long.
bool advance(struct run *run, double seconds);

void finish_run(struct run *run);

// The keeper of the processes that the arm treats.
pid_t treated_family(const struct run *run);

#endif
