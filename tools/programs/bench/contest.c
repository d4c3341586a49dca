// SPDX-License-Identifier: MIT
//
// Two starts of one program differ by about 2%, as much as the effect. So every round starts each
// arm anew, in shuffled order, and only runs of one round are compared.
//
// The best of several arms owes some of its lead to luck. So the first phase only screens: it picks
// a finalist, and may drop arms as it likes, since no verdict rests on its figures. The second
// phase confirms in fresh rounds. Looking after each of those and stopping at the first clear
// answer would find one in pure noise, sooner or later. So it looks ten times at most, at rounds
// that are fixed beforehand, and each look has its own small part of the 5% of error.

#include "contest.h"
#include "lib/base/memory.h"
#include <stdlib.h>

#define SCREENING_SHARE (1.0 / 3) // of the time
#define MOST_SCREENING_ROUNDS 40
#define CONFIRMING_FACTOR 2 // of fixed rounds
#define FIRST_LOOK 12       // an interval at EARLY_ERROR takes 11 rounds

void shuffle(size_t *items, size_t count) {
  for (size_t i = 1; i < count; i++) {
    size_t other = (size_t)random() % (i + 1), item = items[i];
    items[i] = items[other];
    items[other] = item;
  }
}

static void add_sample(struct entrant *e, struct sample sample) {
  e->costs = with_one_more(e->costs, e->rounds, sizeof *e->costs);
  e->seconds = with_one_more(e->seconds, e->rounds, sizeof *e->seconds);
  e->costs[e->rounds] = sample.cost;
  e->seconds[e->rounds++] = sample.seconds;
}

// Plays a round if that should leave RESERVE seconds, and returns whether it did.
static bool play_round(struct contest *contest, double reserve) {
  size_t order[MAX_ARMS] = {0}, count = 0;
  for (size_t arm = 0; arm < contest->count; arm++)
    if (contest->entrants[arm].is_in)
      order[count++] = arm;
  shuffle(order, count);
  struct sample samples[MAX_ARMS];
  double before = contest->seconds_left(contest->context);
  if (contest->is_cut_short || before - contest->seconds_per_run * (double)count <= reserve)
    return false;
  contest->is_cut_short = !contest->run_round(contest->context, order, count, samples);
  if (contest->is_cut_short)
    return false;
  for (size_t i = 0; i < count; i++)
    add_sample(&contest->entrants[order[i]], samples[i]);
  contest->seconds_per_run = (before - contest->seconds_left(contest->context)) / (double)count;
  return true;
}

static size_t rounds_played(const struct contest *contest) {
  return contest->entrants[BASELINE].rounds;
}

// For the arms that are in. One that has dropped out keeps the figures that it had then.
static void update_figures(struct contest *contest, double error) {
  for (size_t arm = 0; arm < contest->count; arm++) {
    struct entrant *e = &contest->entrants[arm];
    if (e->is_in) {
      e->estimate = compare(contest, arm, BASELINE, error);
      e->median = (struct sample){median_of(e->seconds, e->rounds), median_of(e->costs, e->rounds)};
      e->is_confirmed = contest->phase == PHASE_CONFIRMING && e->may_win;
    }
  }
}

static bool is_contender(const struct entrant *e) {
  return e->is_in && e->may_win;
}

static size_t leader_of(const struct contest *contest) {
  size_t leader = BASELINE;
  for (size_t arm = FIRST_TREATED; arm < contest->count; arm++) {
    const struct entrant *e = &contest->entrants[arm];
    if (is_contender(e) &&
        (leader == BASELINE || e->estimate.speed > contest->entrants[leader].estimate.speed))
      leader = arm;
  }
  return leader;
}

static void drop_losers(struct contest *contest) {
  update_figures(contest, FINAL_ERROR);
  size_t leader = leader_of(contest);
  for (size_t arm = FIRST_TREATED; arm < contest->count; arm++)
    if (is_contender(&contest->entrants[arm]) &&
        compare(contest, arm, leader, FINAL_ERROR).high < 1)
      contest->entrants[arm].is_in = false;
}

static bool is_confirmed_with(const struct contest *contest, size_t finalist, size_t arm) {
  while (finalist != BASELINE && finalist != arm)
    finalist = contest->entrants[finalist].simpler;
  return finalist == arm;
}

// The arm that would take all that are still in along with it, or BASELINE if there is a choice.
static size_t obvious_finalist(const struct contest *contest) {
  for (size_t finalist = FIRST_TREATED; finalist < contest->count; finalist++) {
    bool takes_all = is_contender(&contest->entrants[finalist]);
    for (size_t arm = FIRST_TREATED; arm < contest->count; arm++)
      takes_all &= !contest->entrants[arm].is_in || is_confirmed_with(contest, finalist, arm);
    if (takes_all)
      return finalist;
  }
  return BASELINE;
}

static bool play_until(struct contest *contest, size_t rounds, double reserve) {
  while (rounds_played(contest) < rounds)
    if (!play_round(contest, reserve))
      return false;
  return true;
}

static void screen(struct contest *contest) {
  for (size_t arm = 0; arm < contest->count; arm++)
    contest->entrants[arm].is_in = true;
  bool will_confirm = leader_of(contest) != BASELINE;
  double left = contest->seconds_left(contest->context);
  double reserve = will_confirm && left > 0 ? left * (1 - SCREENING_SHARE) : 0;
  while (!contest->fixed_rounds && (contest->finalist = obvious_finalist(contest)) == BASELINE &&
         rounds_played(contest) < MOST_SCREENING_ROUNDS && play_round(contest, reserve))
    drop_losers(contest);
  play_until(contest, contest->fixed_rounds, reserve);
  update_figures(contest, FINAL_ERROR);
  if (contest->finalist == BASELINE)
    contest->finalist = leader_of(contest);
}

// Returns whether an early look has settled it. Each comes half as many rounds later again.
static bool play_until_clear(struct contest *contest) {
  size_t rounds = FIRST_LOOK;
  for (int look = 0; look < EARLY_LOOKS; look++, rounds += rounds / 2) {
    if (!play_until(contest, rounds, 0))
      return false;
    update_figures(contest, EARLY_ERROR);
    if (reach_verdict(contest, EARLY_ERROR))
      return true;
  }
  return false;
}

static void confirm(struct contest *contest) {
  size_t screening_rounds = rounds_played(contest);
  contest->phase = PHASE_CONFIRMING;
  for (size_t arm = 0; arm < contest->count; arm++) {
    contest->entrants[arm].rounds = 0;
    contest->entrants[arm].is_in =
        arm < FIRST_TREATED || is_confirmed_with(contest, contest->finalist, arm);
  }
  if (contest->fixed_rounds)
    play_until(contest, CONFIRMING_FACTOR * contest->fixed_rounds, 0);
  else if (play_until_clear(contest))
    return;
  // Fresh rounds that were cut short at once say less than the screening did.
  if (rounds_played(contest) > screening_rounds ||
      has_interval(compare(contest, CONTROL, BASELINE, FINAL_ERROR)))
    update_figures(contest, FINAL_ERROR);
  reach_verdict(contest, FINAL_ERROR);
}

void hold_contest(struct contest *contest) {
  contest->verdict = VERDICT_NONE;
  screen(contest);
  if (contest->finalist != BASELINE)
    confirm(contest);
}

void free_contest(struct contest *contest) {
  for (size_t arm = 0; arm < contest->count; arm++) {
    free(contest->entrants[arm].costs);
    free(contest->entrants[arm].seconds);
  }
}
