// SPDX-License-Identifier: MIT
//
// From the confirming rounds to a verdict. They hold the finalist and each simpler arm, such as
// widen+heap, code+heap and heap.

#include "contest.h"

// Confirming goes on while a costlier arm may be this far ahead of one that gains.
#define WORTH_WAITING_FOR 0.04

struct estimate compare(const struct contest *contest, size_t arm, size_t other, double error) {
  const struct entrant *e = &contest->entrants[arm];
  return estimate_speed(contest->entrants[other].costs, e->costs, e->rounds, error);
}

static bool earns_its_cost(const struct contest *contest, size_t arm, double error) {
  for (size_t other = arm; (other = contest->entrants[other].simpler) != BASELINE;)
    if (compare(contest, arm, other, error).low <= 1 + MARGIN)
      return false;
  return true;
}

// A gain or a loss must be beyond what the control got for nothing.
static enum verdict verdict_on(const struct contest *contest, size_t arm) {
  struct estimate e = contest->entrants[arm].estimate;
  double control = contest->entrants[CONTROL].estimate.speed;
  if (!contest->entrants[arm].is_confirmed)
    return VERDICT_NOISY;
  if (e.low > 1 + MARGIN && e.low > control)
    return VERDICT_GAIN;
  if (e.high < 1 - MARGIN && e.high < control)
    return VERDICT_LOSS;
  return e.high < 1 + WORTHWHILE ? VERDICT_NONE : VERDICT_NOISY;
}

// "No" speaks for all arms, so a costlier one that may gain leaves the question open.
static enum verdict verdict_without_a_gain(const struct contest *contest) {
  enum verdict verdict = VERDICT_LOSS;
  for (size_t arm = contest->finalist; arm != BASELINE; arm = contest->entrants[arm].simpler) {
    enum verdict own = verdict_on(contest, arm);
    if (own == VERDICT_GAIN || own == VERDICT_NOISY)
      return VERDICT_NOISY;
    if (own == VERDICT_NONE)
      verdict = VERDICT_NONE;
  }
  return verdict;
}

// The one that may gain most, so that its bound holds for all.
static size_t most_hopeful(const struct contest *contest) {
  size_t best = contest->finalist;
  for (size_t arm = best; arm != BASELINE; arm = contest->entrants[arm].simpler)
    if (contest->entrants[arm].estimate.high > contest->entrants[best].estimate.high)
      best = arm;
  return best;
}

// An interval shrinks with the square root of the rounds, and has to get clear of 1 or of
// WORTHWHILE.
static size_t rounds_to_decide(struct estimate e) {
  if (!has_interval(e))
    return FEWEST_ADVISED_ROUNDS;
  double half_width = (e.high - e.low) / 2;
  double wanted = (e.speed > 1 ? e.speed - 1 : 1 - e.speed) - MARGIN;
  wanted = wanted > WORTHWHILE / 2 ? wanted : WORTHWHILE / 2;
  double factor = half_width / wanted * half_width / wanted;
  return max_u64((uint64_t)((double)e.rounds * (factor > 2 ? factor : 2)), FEWEST_ADVISED_ROUNDS);
}

static bool costlier_arm_may_win(const struct contest *contest) {
  for (size_t arm = contest->finalist; arm != contest->best; arm = contest->entrants[arm].simpler)
    if (compare(contest, arm, contest->best, FINAL_ERROR).high >= 1 + WORTH_WAITING_FOR)
      return true;
  return false;
}

bool reach_verdict(struct contest *contest, double error) {
  contest->wanted_rounds = 0;
  contest->best = contest->finalist;
  while (!earns_its_cost(contest, contest->best, error))
    contest->best = contest->entrants[contest->best].simpler;
  contest->verdict = verdict_on(contest, contest->best);
  if (contest->verdict == VERDICT_GAIN)
    return !costlier_arm_may_win(contest);

  contest->verdict = verdict_without_a_gain(contest);
  contest->best = most_hopeful(contest);
  if (contest->verdict == VERDICT_NOISY)
    contest->wanted_rounds = rounds_to_decide(contest->entrants[contest->best].estimate);
  return contest->verdict != VERDICT_NOISY;
}
