// SPDX-License-Identifier: MIT
//
// The statistics are sound about whatever was timed. These checks ask whether that was the work.

#include "bench.h"
#include "lib/cli/program.h"

// The second run has done far less if it takes this share of the first, and if the first took long
// enough for that to be no accident. The clock varies far more than the time on the CPU does.
#define LESS_USER_TIME 0.25
#define LEAST_USER_SECONDS 0.04
#define LESS_CLOCK_TIME 0.1
#define LEAST_CLOCK_SECONDS 0.25

// A load that is told to run for whole seconds overshoots them by this much at most. wrk, for one,
// looks at the clock every 0.1 s.
#define OVERSHOOT_SECONDS 0.15
// Real work varies more than this from one start to the next.
#define STEADY_SPREAD 0.003
#define FEWEST_RUNS 8

void demand_equal_work(const struct bench *bench, const struct observation *first,
                       const struct observation *later) {
  bool computes_less = first->user_seconds > LEAST_USER_SECONDS &&
                       later->user_seconds < first->user_seconds * LESS_USER_TIME;
  bool ends_sooner = first->seconds > LEAST_CLOCK_SECONDS && !first->read_from_disk &&
                     later->seconds < first->seconds * LESS_CLOCK_TIME;
  // A server is cold at first, and its load does little itself.
  if (ends_sooner || (computes_less && !bench->request.server))
    die("the second run did far less work than the first, in %.3g s against %.3g s. %s If the "
        "first only filled a cache that you want, start again",
        later->seconds, first->seconds,
        bench->request.prepare
            ? "--prepare does not undo all that a run has done."
            : "To repeat a build, undo it before each run, as with --prepare 'make clean'.");
}

static bool is_just_past_a_second(double seconds) {
  return seconds >= 1 && seconds - (double)(long)seconds < OVERSHOOT_SECONDS;
}

static bool is_near(double seconds, double usual, double distance) {
  return seconds > usual - distance && seconds < usual + distance;
}

// Goes by the runs of the current phase, and by the watched ones.
bool runs_for_a_fixed_time(const struct bench *bench) {
  const struct entrant *baseline = &bench->contest.entrants[BASELINE];
  double usual = median_of(baseline->seconds, baseline->rounds);
  size_t runs = 0, on_the_second = 0, steady = 0;
  for (const struct arm *arm = bench->arms; arm < bench->arms + bench->arm_count; arm++) {
    const struct entrant *e = entrant_of(bench, arm);
    for (size_t i = 0; i <= e->rounds; i++, runs++) {
      double seconds = i < e->rounds ? e->seconds[i] : arm->seen.seconds;
      on_the_second += is_just_past_a_second(seconds) && is_near(seconds, usual, OVERSHOOT_SECONDS);
      steady += is_near(seconds, usual, usual * STEADY_SPREAD);
    }
  }
  return !bench->request.metric.pattern && runs >= FEWEST_RUNS &&
         (on_the_second * 5 >= runs * 4 || (bench->request.server && steady * 5 >= runs * 4));
}

bool has_constant_figure(const struct bench *bench) {
  const struct entrant *entrants = bench->contest.entrants;
  if (!bench->request.metric.pattern || !entrants[BASELINE].rounds)
    return false;
  for (const struct entrant *e = entrants; e < entrants + bench->arm_count; e++)
    for (size_t i = 0; i < e->rounds; i++)
      if (e->costs[i] != entrants[BASELINE].costs[0])
        return false;
  return true;
}
