// SPDX-License-Identifier: MIT

#include "bench.h"
#include "lib/base/scope.h"
#include <assert.h>
#include <stdlib.h>

#define RESAMPLES 2000
#define FEWEST_ROUNDS 10 // with fewer, a bootstrap interval is too narrow to be believed

// A change must clear this to be called one. And if none as large as WORTHWHILE is possible, the
// answer is no, and not "measure more".
#define MARGIN 0.005
#define WORTHWHILE 0.02

static int ascending(const void *a, const void *b) {
  double x = *(const double *)a, y = *(const double *)b;
  return (x > y) - (x < y);
}

double median_of(double *values, size_t count) {
  qsort(values, count, sizeof *values, ascending);
  return (values[(count - 1) / 2] + values[count / 2]) / 2;
}

struct estimate estimate_speed(const double *baseline, const double *seconds, size_t rounds) {
  assert(rounds > 0);
  struct scope scope = open_scope();
  double *ratios = scoped(calloc(rounds, sizeof *ratios)),
         *drawn = scoped(calloc(rounds, sizeof *drawn));
  double medians[RESAMPLES];
  for (size_t i = 0; i < rounds; i++)
    ratios[i] = baseline[i] / seconds[i];
  for (size_t resample = 0; resample < RESAMPLES; resample++) {
    for (size_t i = 0; i < rounds; i++)
      drawn[i] = ratios[(size_t)random() % rounds];
    medians[resample] = median_of(drawn, rounds);
  }
  qsort(medians, RESAMPLES, sizeof *medians, ascending);
  struct estimate estimate = {median_of(ratios, rounds), medians[RESAMPLES / 40],
                              medians[RESAMPLES - 1 - RESAMPLES / 40], rounds};
  close_scope(scope);
  return estimate;
}

static double distance_from_one(double ratio) {
  return ratio > 1 ? ratio - 1 : 1 - ratio;
}

// An interval shrinks with the square root of the rounds, and has to get clear of 1 or of
// WORTHWHILE.
static size_t rounds_to_decide(struct estimate e) {
  double half_width = (e.high - e.low) / 2, wanted = distance_from_one(e.speed) - MARGIN;
  wanted = wanted > WORTHWHILE / 2 ? wanted : WORTHWHILE / 2;
  double factor = half_width / wanted * half_width / wanted;
  return max_u64((uint64_t)((double)e.rounds * (factor > 1.5 ? factor : 1.5)), 2 * FEWEST_ROUNDS);
}

// A gain or a loss must point the way that the first rounds did, and be beyond what the control got
// for nothing.
void reach_verdict(struct bench *bench) {
  bench->verdict = VERDICT_NONE;
  if (!bench->best)
    return;
  struct estimate e = bench->best->estimate;
  double first = bench->best->screened.speed, control = bench->arms[CONTROL].estimate.speed;
  bool is_enough = e.rounds >= FEWEST_ROUNDS;
  if (is_enough && e.low > 1 + MARGIN && e.low > control && first > 1) {
    bench->verdict = VERDICT_GAIN;
  } else if (is_enough && e.high < 1 - MARGIN && e.high < control && first < 1) {
    bench->verdict = VERDICT_LOSS;
  } else if (!is_enough || e.high >= 1 + WORTHWHILE) {
    bench->verdict = VERDICT_NOISY;
    bench->more_rounds = (rounds_to_decide(e) - e.rounds) * bench->request.rounds / e.rounds + 1;
  }
}
