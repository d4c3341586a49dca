// SPDX-License-Identifier: MIT
//
// Runs the rounds that the contest asks for.

#include "bench.h"
#include "lib/base/text.h"
#include "lib/cli/program.h"
#include <sched.h>
#include <stdlib.h>
#include <unistd.h>

// A shared machine's speed drifts within a second. In turns this short the drift hits all arms
// alike, and a turn is still long enough to warm the caches.
#define TURN_SECONDS 0.02
#define LOG_SECONDS 15 // between lines of progress, where they cannot be rewritten
#define NO_BUDGET_SECONDS 1e9

static double seconds_left(void *context) {
  const struct bench *bench = context;
  double budget = bench->request.budget_seconds;
  return (budget ? budget : NO_BUDGET_SECONDS) - seconds_since(bench->started_ns);
}

bool must_stop(struct bench *bench) {
  return was_interrupted() || seconds_left(bench) <= 0;
}

// It shows no figure, so that Ctrl-C cannot be timed to a lucky one.
static void show_progress(struct bench *bench, size_t arms_in) {
  static uint64_t logged_ns;
  const struct contest *contest = &bench->contest;
  bool on_terminal = isatty(STDERR_FILENO);
  if (!on_terminal && logged_ns && seconds_since(logged_ns) < LOG_SECONDS)
    return;
  logged_ns = monotonic_ns();
  int left = (int)seconds_left(bench);
  const char *phase = contest->phase == PHASE_SCREENING
                          ? format("screening %zu arms", arms_in)
                          : format("confirming %s", bench->arms[contest->finalist].name);
  // The cursor goes back to the start, so that a message overwrites the line.
  fprintf(stderr, "%s: round %zu%s%s", phase, contest->entrants[BASELINE].rounds + 1,
          bench->request.budget_seconds ? format(", at most %d:%02d left", left / 60, left % 60)
                                        : "",
          on_terminal ? "\033[K\r" : "\n");
}

static void run_in_turns(struct bench *bench, const size_t *order, size_t count,
                         struct sample *samples) {
  struct run runs[MAX_ARMS];
  size_t turns[MAX_ARMS];
  for (size_t i = 0; i < count; i++) {
    turns[i] = i;
    runs[i] = start_run(bench, &bench->arms[order[i]]);
    give_up_on(runs[i].failure);
  }
  for (bool any_goes_on = true; any_goes_on;) {
    any_goes_on = false;
    shuffle(turns, count);
    for (size_t i = 0; i < count; i++) {
      struct run *run = &runs[turns[i]];
      if (advance(run, TURN_SECONDS)) {
        hold(&run->timed);
        any_goes_on = true;
      }
      give_up_on(run->failure);
    }
  }
  for (size_t i = 0; i < count; i++) {
    samples[i] = runs[i].sample;
    finish_run(&runs[i]);
  }
}

static struct sample run_alone(struct bench *bench, const struct arm *arm) {
  struct run run = start_run(bench, arm);
  while (advance(&run, bench->request.timeout_seconds))
    continue;
  give_up_on(run.failure);
  finish_run(&run);
  return run.sample;
}

static bool run_round(void *context, const size_t *order, size_t count, struct sample *samples) {
  static bool has_warned;
  struct bench *bench = context;
  struct scope scope = open_scope();
  if (!has_warned && runs_for_a_fixed_time(bench)) {
    complain("warning: all runs take the same time. If that is fixed, stop, and add --metric");
    has_warned = true;
  }
  show_progress(bench, count);
  if (bench->request.in_turns && !was_interrupted())
    run_in_turns(bench, order, count, samples);
  for (size_t i = 0; i < count && !bench->request.in_turns && !was_interrupted(); i++)
    samples[i] = run_alone(bench, &bench->arms[order[i]]);
  close_scope(scope);
  return !was_interrupted();
}

// User and system time of the whole machine, which covers a server as well as its load.
static double busy_seconds(void) {
  unsigned long long user = 0, nice = 0, system = 0;
  // NOLINTNEXTLINE(cert-err34-c): the kernel's counters fit
  sscanf(read_text("/proc/stat"), "cpu %llu %llu %llu", &user, &nice, &system);
  return (double)(user + nice + system) / (double)sysconf(_SC_CLK_TCK);
}

// Moving between CPUs adds noise. But work that uses several would no longer be the same on one.
// Nor would a runtime that sizes itself by the CPUs that it sees, so this is for --turns alone.
static void pin_unless_parallel(struct bench *bench) {
  struct run run = start_run(bench, &bench->arms[BASELINE]);
  double before = busy_seconds();
  advance(&run, bench->request.timeout_seconds);
  bool is_parallel = busy_seconds() - before > 1.3 * run.timed.seconds + 0.03;
  give_up_on(run.failure);
  finish_run(&run);
  cpu_set_t one;
  CPU_ZERO(&one);
  CPU_SET(sched_getcpu(), &one);
  if (!is_parallel && sched_setaffinity(0, sizeof one, &one) == 0)
    complain("the work keeps one CPU busy at most, so all runs stay on one, for less noise");
}

// The arm that has the parts of ARM, less widening or else less the code.
static size_t simpler_arm(const struct bench *bench, const struct arm *arm) {
  for (unsigned parts = arm->parts; parts & PART_CODE;) {
    parts &= parts & PART_WIDEN ? ~PART_WIDEN : ~PART_CODE;
    for (size_t i = FIRST_TREATED; parts && i < bench->arm_count; i++)
      if (bench->arms[i].parts == parts)
        return i;
  }
  return BASELINE;
}

void measure(struct bench *bench) {
  struct contest *contest = &bench->contest;
  *contest = (struct contest){.count = bench->arm_count,
                              .fixed_rounds = bench->request.rounds,
                              .run_round = run_round,
                              .seconds_left = seconds_left,
                              .context = bench,
                              .seconds_per_run =
                                  seconds_since(bench->started_ns) / (double)bench->runs_started,
                              .verdict = VERDICT_NONE};
  if (bench->arm_count == FIRST_TREATED || bench->has_untried_arms)
    return;
  for (size_t i = 0; i < bench->arm_count; i++) {
    contest->entrants[i].may_win = bench->arms[i].may_win;
    contest->entrants[i].simpler = simpler_arm(bench, &bench->arms[i]);
  }
  srandom((unsigned)monotonic_ns());
  if (bench->request.in_turns && !must_stop(bench))
    pin_unless_parallel(bench);
  hold_contest(contest);
  if (isatty(STDERR_FILENO))
    fputs("\r\033[K", stderr);
}
