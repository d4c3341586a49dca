// SPDX-License-Identifier: MIT
//
// The answer in words: remarks, and then one sentence that ends with the command line.

#include "bench.h"
#include "lib/base/text.h"

#define NOTABLE_MEMORY_RISE 1.1
#define NOTABLE_SHARE_OF_A_RUN 0.02
#define BRIEF_SECONDS 0.05

const char *estimate_text(struct estimate e) {
  return has_interval(e) ? format("%.3f (%.3f to %.3f)", e.speed, e.low, e.high)
                         : format("%.3f (no interval)", e.speed);
}

static const struct arm *best_of(const struct bench *bench) {
  return &bench->arms[bench->contest.best];
}

// How far RATIO is from 1, rounded up, since it is a bound.
static const char *bound_text(double ratio) {
  double permille = (ratio > 1 ? ratio - 1 : 1 - ratio) * 1000;
  return permille < 100 ? format("%g%%", (double)(long)(permille + 0.999) / 10)
                        : format("%ld%%", (long)(permille / 10 + 0.999));
}

static const char *bounds_of(struct estimate e) {
  if (e.high < 1)
    return format("it loses at most %s", bound_text(e.low));
  if (e.low > 1)
    return format("it gains at most %s", bound_text(e.high));
  return format("at most %s either way", bound_text(e.high - 1 > 1 - e.low ? e.high : e.low));
}

static const char *memory_rise(const struct bench *bench) {
  uint64_t before = bench->arms[BASELINE].seen.peak_bytes, after = best_of(bench)->seen.peak_bytes;
  double ratio = share(after, before);
  return ratio <= NOTABLE_MEMORY_RISE
             ? ""
             : format(", for %.0f%% more memory (%s against %s)", (ratio - 1) * 100,
                      size_text(after), size_text(before));
}

// A command that is launched for each run pays for staging each time.
static const char *staging_proviso(const struct bench *bench) {
  const struct arm *best = best_of(bench);
  double saved =
      bench->contest.entrants[BASELINE].median.seconds - entrant_of(bench, best)->median.seconds;
  if (!(best->parts & PART_CODE) || !bench->can_stage || bench->request.server ||
      best->seen.staging_seconds <= saved / 2)
    return "";
  return format(" if one launcher serves many runs, since staging takes %.2f s",
                best->seen.staging_seconds);
}

// What to type for the rounds that the contest lacks, with room for screening.
static const char *advice_on_time(const struct bench *bench, size_t more_rounds) {
  const struct bench_request *request = &bench->request;
  const struct contest *contest = &bench->contest;
  const char *turns =
      request->in_turns || request->metric.pattern ? "" : ", or --turns if several may run at once";
  if (!request->budget_seconds)
    return format("It needs about %zu more rounds, so try --rounds %zu%s.", more_rounds,
                  request->rounds + more_rounds, turns);
  size_t arms_in = 0;
  for (size_t i = 0; i < bench->arm_count; i++)
    arms_in += contest->entrants[i].is_in;
  size_t runs = max_u64(contest->wanted_rounds, FEWEST_ADVISED_ROUNDS) * max_u64(arms_in, 3);
  double seconds = (double)(runs + bench->arm_count) * contest->seconds_per_run;
  double used = seconds_since(bench->started_ns);
  seconds = 1.5 * (seconds > used ? seconds : used);
  return format("For more, try --time %ld%s.", ((long)seconds / 30 + 1) * 30, turns);
}

static const char *subject_of(const struct bench *bench, const char *best) {
  return bench->request.against ? "the command" : format("%s, %s,", best, best_of(bench)->name);
}

static const char *what_is_known(const struct bench *bench, size_t more_rounds) {
  const struct entrant *best = entrant_of(bench, best_of(bench));
  const char *advice = advice_on_time(bench, more_rounds);
  if (!best->estimate.rounds)
    return format("Nothing is known yet: it was stopped before a whole round. %s", advice);
  const char *figure = format("%s has %s times the speed%s", subject_of(bench, "the best arm"),
                              estimate_text(best->estimate), memory_rise(bench));
  if (!has_interval(best->estimate))
    return format("It is too early to tell: %s. %s", figure, advice);
  if (!best->is_confirmed)
    return format("It is too early to tell: %s, which no fresh rounds have confirmed. %s", figure,
                  advice);
  return format("It is too noisy to tell more than this: %s, so %s. %s", figure,
                bounds_of(best->estimate), advice);
}

static const char *sentence_on_the_best(const struct bench *bench, const struct conclusion *c) {
  struct estimate e = entrant_of(bench, best_of(bench))->estimate;
  switch (c->verdict) {
  case VERDICT_GAIN:
    return format("It pays: %s times the speed%s%s, with: %s", estimate_text(e),
                  staging_proviso(bench), memory_rise(bench), c->command);
  case VERDICT_NONE:
    return format("It does not pay here: %s has %s times the speed%s, so %s.",
                  subject_of(bench, "the best arm"), estimate_text(e), memory_rise(bench),
                  bounds_of(e));
  case VERDICT_LOSS:
    return format("It does not pay here: %s loses, with %s times the speed%s.",
                  subject_of(bench, "even the best arm"), estimate_text(e), memory_rise(bench));
  case VERDICT_NOISY:
    break;
  }
  return what_is_known(bench, c->more_rounds);
}

static const char *sentence_without_a_contest(const struct bench *bench) {
  if (bench->has_dropped_arms)
    return "It could not be measured: no arm got more huge pages than the baseline. The messages "
           "above, or hugealign-doctor, say why.";
  return "It does not pay here: there is no code, heap or shared memory to put on huge pages.";
}

// Why the figures say nothing about huge pages, or null.
static const char *reason_to_withhold(const struct bench *bench) {
  if (bench->has_untried_arms)
    return format("Nothing is known yet: it was stopped before each arm had run once. %s",
                  bench->request.budget_seconds ? advice_on_time(bench, 0) : "Start it again.");
  if (has_constant_figure(bench))
    return "It cannot tell: --metric finds the same figure in every run. Match one that depends "
           "on speed, and has enough digits.";
  if (bench->request.server && runs_for_a_fixed_time(bench))
    return "It cannot tell by the clock: the load seems to run for a fixed time. Judge by its own "
           "figure with --metric, or give it a fixed amount of work.";
  return NULL;
}

// What it costs, other than memory.
static const char *cost_of_code(const struct bench *bench) {
  if (!bench->can_stage)
    return "The cost of copy: each process has its own copy of the code, which uprobes and a later "
           "perf record -p do not see as the file.";
  if (needs_user_namespace())
    return "The cost of --tmpfs: the copies stay in memory, and the command runs in a user "
           "namespace, where other users' files belong to nobody and sudo fails. Root avoids that "
           "with --user.";
  return "The cost of --tmpfs: the copies stay in memory, and the command runs in a mount "
         "namespace, which keeps its mounts from the host.";
}

static const char *remark_on_costlier_arm(const struct bench *bench) {
  const struct contest *contest = &bench->contest;
  size_t simpler = contest->entrants[contest->best].simpler;
  if (contest->verdict == VERDICT_GAIN && contest->best != contest->finalist)
    return format("%s is not clearly ahead of %s, which is simpler.",
                  bench->arms[contest->finalist].name, best_of(bench)->name);
  if (contest->verdict == VERDICT_NOISY && simpler != BASELINE &&
      contest->entrants[contest->best].estimate.low > 1 + MARGIN)
    return format("%s seems to gain, but is not clearly ahead of the simpler arms.",
                  best_of(bench)->name);
  return "";
}

static const char *remark_on_cold_memory(const struct bench *bench) {
  const struct arm *best = best_of(bench);
  double seconds = best->warmings ? best->cold_seconds / (double)best->warmings : 0;
  if (seconds <= NOTABLE_SHARE_OF_A_RUN * entrant_of(bench, best)->median.seconds)
    return "";
  return format("This machine is slow to hand out huge pages that have lain free, so each run had "
                "them warmed. A run after a pause takes about %.2f s longer.",
                seconds);
}

static const char *remarks_on_the_work(const struct bench *bench, enum verdict verdict) {
  const struct bench_request *request = &bench->request;
  double seconds = bench->arms[BASELINE].seen.seconds;
  const char *remarks = "";
  if (request->has_unread_input)
    remarks = "No run got the input that was waiting. If it is the work, name it with --input.";
  if (verdict == VERDICT_GAIN || request->metric.pattern || bench->has_untried_arms)
    return remarks;
  if (seconds < BRIEF_SECONDS)
    return joined(remarks, "\n",
                  format("A run takes only %.3f s. If it has nothing to do, a build needs "
                         "--prepare, and a filter needs --input.",
                         seconds));
  if (!request->server && runs_for_a_fixed_time(bench))
    return joined(remarks, "\n", "If the command runs for a fixed time, judge it with --metric.");
  return remarks;
}

// In rounds as --rounds counts them, of which confirming has twice as many.
static size_t missing_rounds(const struct bench *bench) {
  const struct contest *contest = &bench->contest;
  if (!contest->wanted_rounds)
    return 0;
  return (contest->wanted_rounds - contest->entrants[contest->best].estimate.rounds) / 2 + 1;
}

struct conclusion conclude(const struct bench *bench) {
  struct conclusion c = {.verdict = bench->contest.verdict, .remarks = ""};
  bool shows_a_change = c.verdict == VERDICT_GAIN || c.verdict == VERDICT_LOSS;
  if (!shows_a_change && (c.sentence = reason_to_withhold(bench))) {
    c.verdict = VERDICT_NOISY;
  } else if (bench->contest.best == BASELINE) {
    c.sentence = sentence_without_a_contest(bench);
  } else {
    c.more_rounds = missing_rounds(bench);
    c.remarks = remark_on_costlier_arm(bench);
    if (c.verdict == VERDICT_GAIN) {
      c.command = command_line_for(bench, best_of(bench));
      if (best_of(bench)->parts & PART_CODE)
        c.remarks = joined(c.remarks, "\n", cost_of_code(bench));
      if (best_of(bench)->parts & PART_WIDEN)
        c.remarks =
            joined(c.remarks, "\n",
                   "The cost of widen: read-only data next to the code becomes executable.");
      c.remarks = joined(c.remarks, "\n", remark_on_cold_memory(bench));
    }
    c.sentence = sentence_on_the_best(bench, &c);
  }
  c.remarks = joined(remarks_on_the_work(bench, c.verdict), "\n", c.remarks);
  return c;
}
