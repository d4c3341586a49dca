// SPDX-License-Identifier: MIT
#ifndef HUGEALIGN_BENCH_CONTEST_H
#define HUGEALIGN_BENCH_CONTEST_H

// Which arms run in which round, when to stop, and the verdict. It starts no process and reads no
// clock, so a test can hold thousands of contests on made-up times.

#include "runtime/plan/basics.h"

// The control is the baseline once more.
enum { BASELINE, CONTROL, FIRST_TREATED, MAX_ARMS = 28 };

// The chance that an interval misses. Ten early looks and the last one add up to 5%.
#define EARLY_ERROR 0.001
#define FINAL_ERROR 0.04
#define EARLY_LOOKS 10

// A change must clear MARGIN to be called one. And if none as large as WORTHWHILE is possible, the
// answer is no, and not "measure more".
#define MARGIN 0.005
#define WORTHWHILE 0.02

#define FEWEST_ADVISED_ROUNDS 20

enum verdict { VERDICT_GAIN, VERDICT_NONE, VERDICT_LOSS, VERDICT_NOISY };
enum phase { PHASE_SCREENING, PHASE_CONFIRMING };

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

struct sample {
  double seconds;
  double cost; // what is judged: above 0, and lower is better
};

// An arm, as far as the contest knows it.
struct entrant {
  bool may_win;
  size_t simpler; // the same arm without its namespace or its widening; else BASELINE

  bool is_in;              // it runs in the next round
  double *costs, *seconds; // of each round of the current phase
  size_t rounds;

  struct estimate estimate; // against the baseline
  struct sample median;
  bool is_confirmed; // the figures are from fresh rounds
};

struct contest {
  struct entrant entrants[MAX_ARMS];
  size_t count;
  size_t fixed_rounds; // or 0, to drop arms and to stop as the figures allow

  // Runs the COUNT arms in ORDER, and stores a sample for each. False ends the contest.
  bool (*run_round)(void *context, const size_t *order, size_t count, struct sample *samples);
  double (*seconds_left)(void *context);
  void *context;

  enum phase phase;
  double seconds_per_run;
  bool is_cut_short;

  size_t finalist; // the arm that is confirmed, with all that are simpler; BASELINE for none
  size_t best;     // the one of those that the verdict is about
  enum verdict verdict;
  size_t wanted_rounds; // of confirming, that a noisy verdict would need
};

void shuffle(size_t *items, size_t count);

// free_contest() must follow.
void hold_contest(struct contest *contest);
void free_contest(struct contest *contest);

// For contest.c, from verdict.c.

// The speed of ARM against OTHER, in the rounds that ARM ran in this phase.
struct estimate compare(const struct contest *contest, size_t arm, size_t other, double error);

// Sets BEST, VERDICT and WANTED_ROUNDS from the estimates. Returns whether more rounds are unlikely
// to change them.
bool reach_verdict(struct contest *contest, double error);

#endif
