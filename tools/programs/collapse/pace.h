// SPDX-License-Identifier: MIT
#ifndef HUGEALIGN_COLLAPSE_PACE_H
#define HUGEALIGN_COLLAPSE_PACE_H

// How long to wait after each collapse.

#include "runtime/plan/basics.h"
#include <time.h>

#define MILLISECOND UINT64_C(1000000)
#define SECOND (1000 * MILLISECOND)

struct pace {
  clockid_t clock;               // the CPU time of the process that is collapsed
  uint64_t sampled_at, cpu_then; // the start of the current sample of its load
  bool is_idle;
};

uint64_t clock_ns(clockid_t clock);
void sleep_ns(uint64_t time);

struct pace start_pace(int pid);

// After a collapse that took this much of our CPU time, and of real time.
void rest(struct pace *pace, uint64_t cpu_time, uint64_t real_time);

#endif
