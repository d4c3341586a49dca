// SPDX-License-Identifier: MIT
//
// Hodges and Lehmann's estimate, with the interval of Wilcoxon's signed-rank test. It assumes only
// that noise is as likely to favour one arm as the other, which shuffling sees to. So it is exact
// for any number of rounds, where a bootstrap of 4 rounds covers 85% and calls that 95%. And one
// run that took ten times as long hardly moves it.

#include "contest.h"
#include "lib/base/memory.h"
#include <stdlib.h>

// The work grows with the cube of the values. Beyond this many, neighbours are merged.
#define MOST_VALUES 128
#define MOST_PAIRS (MOST_VALUES * (MOST_VALUES + 1) / 2)

static int ascending(const void *a, const void *b) {
  double x = *(const double *)a, y = *(const double *)b;
  return (x > y) - (x < y);
}

static double middle_of(const double *sorted, size_t count) {
  return (sorted[(count - 1) / 2] + sorted[count / 2]) / 2;
}

double median_of(const double *values, size_t count) {
  if (!count)
    return 0;
  double *sorted = duplicate(values, count * sizeof *values, 0);
  qsort(sorted, count, sizeof *sorted, ascending);
  double median = middle_of(sorted, count);
  free(sorted);
  return median;
}

static double speed_of(double lead) {
  return (1 + lead) / (1 - lead);
}

// Stores the lead of each round, or the median leads of MOST_VALUES stretches of rounds.
static size_t collect_leads(const double *baseline, const double *costs, size_t rounds,
                            double *leads) {
  double *all = allocated(calloc(rounds, sizeof *all));
  // Unlike a ratio, a lead only changes its sign when the two arms change places.
  for (size_t i = 0; i < rounds; i++)
    all[i] = (baseline[i] - costs[i]) / (baseline[i] + costs[i]);
  size_t count = min_u64(rounds, MOST_VALUES);
  for (size_t i = 0; i < count; i++) {
    size_t first = i * rounds / count, end = (i + 1) * rounds / count;
    leads[i] = median_of(all + first, end - first);
  }
  free(all);
  return count;
}

// Of the averages of all pairs of COUNT values, the number below the truth is distributed as a sum
// that takes each of 1 to COUNT on the toss of a coin. Returns how many of the lowest sums have a
// probability of TAIL at most, all together.
static size_t unlikely_sums(size_t count, double tail) {
  double chances[MOST_PAIRS + 1] = {1};
  for (size_t rank = 1; rank <= count; rank++)
    for (size_t sum = rank * (rank + 1) / 2 + 1; sum-- > 0;)
      chances[sum] = (chances[sum] + (sum >= rank ? chances[sum - rank] : 0)) / 2;
  size_t sums = 0;
  double total = chances[0];
  while (total <= tail)
    total += chances[++sums];
  return sums;
}

struct estimate estimate_speed(const double *baseline, const double *costs, size_t rounds,
                               double error) {
  struct estimate estimate = {1, 0, NO_BOUND, rounds};
  if (!rounds)
    return estimate;
  double leads[MOST_VALUES], averages[MOST_PAIRS];
  size_t count = collect_leads(baseline, costs, rounds, leads), pairs = 0;
  for (size_t i = 0; i < count; i++)
    for (size_t j = i; j < count; j++)
      averages[pairs++] = (leads[i] + leads[j]) / 2;
  qsort(averages, pairs, sizeof *averages, ascending);
  estimate.speed = speed_of(middle_of(averages, pairs));
  size_t outer = unlikely_sums(count, error / 2);
  if (outer) {
    estimate.low = speed_of(averages[outer - 1]);
    estimate.high = speed_of(averages[pairs - outer]);
  }
  return estimate;
}
