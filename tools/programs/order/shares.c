// SPDX-License-Identifier: MIT

#include "shares.h"
#include "lib/base/text.h"
#include "lib/cli/order_list.h"

#define ALL (100 * SHARE_OF_ONE_PERCENT)

// Small shares are many and rest on few samples, so their steps are wide. From 10% on, a step is
// 5%.
static const uint64_t small_steps[] = {1, 5, 20, 100, 500, 1000, 2000, 5000, 10000};

static uint64_t step_above(uint64_t share) {
  for (size_t i = 0; i < COUNT_OF(small_steps); i++)
    if (small_steps[i] > share)
      return small_steps[i];
  return share + 5 * SHARE_OF_ONE_PERCENT;
}

// The two steps that SHARE lies between.
static struct range steps_around(double share) {
  struct range steps = {small_steps[0], small_steps[1]};
  while ((double)steps.end < share)
    steps = (struct range){steps.end, step_above(steps.end)};
  return steps;
}

uint64_t coarse_share(double samples, uint64_t total) {
  double exact = samples * ALL / (double)total;
  struct range steps = steps_around(exact);
  return exact * exact < (double)(steps.start * steps.end) ? steps.start : steps.end;
}

bool share_still_holds(uint64_t share, uint64_t samples, uint64_t total) {
  struct range steps = steps_around((double)samples * ALL / (double)total);
  // A count of random samples has a variance of its mean. Three deviations are still chance.
  double expected = (double)share * (double)total / ALL, error = (double)samples - expected;
  return share == steps.start || share == steps.end || error * error < 9 * expected;
}

const char *share_text(uint64_t share) {
  return format("%g%%", (double)share / SHARE_OF_ONE_PERCENT);
}
