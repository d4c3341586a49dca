// SPDX-License-Identifier: MIT
#ifndef HUGEALIGN_BENCH_ESTIMATE_H
#define HUGEALIGN_BENCH_ESTIMATE_H

#include <stdbool.h>
#include <stddef.h>

// A ratio of speeds. If the rounds are too few for an interval, LOW is 0 and HIGH is NO_BOUND.
struct estimate {
  double speed, low, high;
  size_t rounds;
};

#define NO_BOUND 1e9

static inline bool has_interval(struct estimate e) {
  return e.high < NO_BOUND;
}

// 0 if there are no VALUES.
double median_of(const double *values, size_t count);

// How many times as fast COSTS are as BASELINE, which holds the costs of the same rounds. The
// interval misses the truth with a probability of ERROR at most.
struct estimate estimate_speed(const double *baseline, const double *costs, size_t rounds,
                               double error);

#endif
