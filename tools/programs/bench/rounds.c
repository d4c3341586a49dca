// SPDX-License-Identifier: MIT
//
// Two starts of one program differ by about 2%, as much as the effect. So every round stages and
// starts each arm anew, in shuffled order, and only times of one round are compared. The best of
// several arms owes some of its lead to luck, so its figure comes from fresh rounds.

#include "lib/base/memory.h"
#include "lib/base/text.h"
#include "lib/cli/program.h"
#include "lib/proc/system.h"
#include "runs.h"
#include <assert.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

// A shared machine's speed drifts within a second. In turns this short the drift hits all arms
// alike, and a turn is still long enough to warm the caches.
#define TURN_SECONDS 0.02
#define CONFIRMING_ARMS 3
#define CONFIRMING_FACTOR 2

struct progress {
  uint64_t started_ns, shown_ns;
  size_t runs_done, runs_in_all;
};

static void show_progress(struct progress *progress, const char *phase, size_t round,
                          size_t rounds) {
  uint64_t now = monotonic_ns();
  bool on_terminal = isatty(STDERR_FILENO);
  if (!on_terminal && round > 1 && now - progress->shown_ns < UINT64_C(15000000000))
    return;
  progress->shown_ns = now;
  double left = share(now - progress->started_ns, progress->runs_done) / 1e9 *
                (double)(progress->runs_in_all - progress->runs_done);
  fprintf(stderr,
          on_terminal ? "\r%s: round %zu of %zu, %d:%02d left\033[K"
                      : "%s: round %zu of %zu, %d:%02d left\n",
          phase, round, rounds, (int)left / 60, (int)left % 60);
}

static void shuffle(size_t *order, size_t count) {
  for (size_t i = 0; i < count; i++) {
    size_t other = (size_t)random() % (i + 1);
    order[i] = order[other];
    order[other] = i;
  }
}

static void take_turns(struct run *runs, size_t count) {
  size_t order[MAX_ARMS] = {0};
  for (bool any_goes_on = true; any_goes_on;) {
    any_goes_on = false;
    shuffle(order, count);
    for (size_t i = 0; i < count; i++)
      if (!runs[order[i]].timed.has_ended)
        any_goes_on |= advance(&runs[order[i]], TURN_SECONDS);
  }
}

static void run_round(const struct bench *bench, struct arm **arms, size_t count, size_t round) {
  size_t order[MAX_ARMS] = {0}, at_once = bench->request.in_turns ? count : 1;
  struct run runs[MAX_ARMS];
  shuffle(order, count);
  for (size_t first = 0; first < count; first += at_once) {
    for (size_t i = 0; i < at_once; i++)
      runs[i] = start_run(bench, arms[order[first + i]]);
    if (bench->request.in_turns)
      take_turns(runs, count);
    else
      advance(runs, bench->request.timeout_seconds);
    for (size_t i = 0; i < at_once; i++) {
      arms[order[first + i]]->seconds[round] = runs[i].seconds;
      finish_run(&runs[i]);
    }
  }
}

// ARMS starts with the baseline.
static void run_phase(const struct bench *bench, struct arm **arms, size_t count, size_t rounds,
                      const char *name, struct progress *progress) {
  assert(rounds > 0);
  for (size_t i = 0; i < count; i++)
    arms[i]->seconds = scoped(calloc(rounds, sizeof(double)));
  for (size_t round = 0; round < rounds; round++) {
    run_round(bench, arms, count, round);
    progress->runs_done += count;
    show_progress(progress, name, round + 1, rounds);
  }
  for (size_t i = 0; i < count; i++)
    arms[i]->estimate = estimate_speed(arms[0]->seconds, arms[i]->seconds, rounds);
  for (size_t i = 0; i < count; i++)
    arms[i]->median_seconds = median_of(arms[i]->seconds, rounds);
}

// User and system time of the whole machine, which covers a server as well as its load.
static double busy_seconds(void) {
  unsigned long long user = 0, nice = 0, system = 0;
  // NOLINTNEXTLINE(cert-err34-c): the kernel's counters fit
  sscanf(read_text("/proc/stat"), "cpu %llu %llu %llu", &user, &nice, &system);
  return (double)(user + nice + system) / (double)sysconf(_SC_CLK_TCK);
}

// Moving between CPUs adds noise. But work that uses several would no longer be the same on one.
static void pin_unless_parallel(const struct bench *bench) {
  struct run run = start_run(bench, &bench->arms[SMALL]);
  double before = busy_seconds();
  advance(&run, bench->request.timeout_seconds);
  bool is_parallel = busy_seconds() - before > 1.3 * run.seconds + 0.03;
  finish_run(&run);
  cpu_set_t one;
  CPU_ZERO(&one);
  CPU_SET(sched_getcpu(), &one);
  if (!is_parallel && sched_setaffinity(0, sizeof one, &one) == 0)
    complain("the work keeps one CPU busy at most, so all runs stay on one, for less noise");
}

static void time_staging(struct bench *bench) {
  const char *words[] = {"true", NULL};
  uint64_t started = monotonic_ns();
  struct kept kept = start_kept(&(struct job){words, &bench->files, true, 0});
  bench->staging_seconds = (double)(monotonic_ns() - started) / 1e9;
  dismiss(&kept);
}

static struct arm *fastest_treatment(struct bench *bench) {
  struct arm *best = NULL;
  for (struct arm *arm = bench->arms; arm < bench->arms + bench->arm_count; arm++) {
    arm->screened = arm->estimate;
    if (arm->parts && (!best || arm->estimate.speed > best->estimate.speed))
      best = arm;
  }
  return best;
}

void measure(struct bench *bench) {
  size_t rounds = bench->request.rounds, count = bench->arm_count;
  struct arm *arms[MAX_ARMS];
  for (size_t i = 0; i < MAX_ARMS; i++)
    arms[i] = &bench->arms[i];
  srandom((unsigned)monotonic_ns());
  pin_unless_parallel(bench);
  if (bench->can_stage)
    time_staging(bench);

  struct progress progress = {.started_ns = monotonic_ns(),
                              .runs_in_all =
                                  rounds * (count + CONFIRMING_FACTOR * CONFIRMING_ARMS)};
  run_phase(bench, arms, count, rounds, "all arms", &progress);
  if ((bench->best = fastest_treatment(bench))) {
    arms[FIRST_TREATED] = bench->best;
    run_phase(bench, arms, CONFIRMING_ARMS, CONFIRMING_FACTOR * rounds,
              format("confirming %s", bench->best->name), &progress);
  }
  if (isatty(STDERR_FILENO))
    fputs("\r\033[K", stderr);
}
