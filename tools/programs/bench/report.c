// SPDX-License-Identifier: MIT

#include "bench.h"
#include "lib/base/text.h"
#include "lib/cli/json.h"
#include "lib/cli/program.h"
#include <stdio.h>
#include <string.h>

#define CHART_WIDTH 33

struct scale {
  double low, high;
};

static int column_of(struct scale scale, double ratio) {
  return (int)((ratio - scale.low) / (scale.high - scale.low) * (CHART_WIDTH - 1) + 0.5);
}

static const char *bar_of(struct scale scale, struct estimate e) {
  char cells[CHART_WIDTH + 1] = "";
  memset(cells, ' ', CHART_WIDTH);
  memset(cells + column_of(scale, e.low), '-',
         column_of(scale, e.high) - column_of(scale, e.low) + 1);
  cells[column_of(scale, 1)] = '|';
  cells[column_of(scale, e.speed)] = 'o';
  return copy_text(cells);
}

static const char *estimate_text(struct estimate e) {
  return format("%.3f (%.3f to %.3f)", e.speed, e.low, e.high);
}

static void print_chart(const struct bench *bench) {
  const struct arm *end = bench->arms + bench->arm_count;
  struct scale scale = {0.98, 1.02};
  for (const struct arm *arm = bench->arms; arm < end; arm++) {
    scale.low = arm->estimate.low < scale.low ? arm->estimate.low : scale.low;
    scale.high = arm->estimate.high > scale.high ? arm->estimate.high : scale.high;
  }
  printf("Speed against small pages, which took %.3g s, with 95%% intervals:\n",
         bench->arms[SMALL].median_seconds);
  for (const struct arm *arm = bench->arms + CONTROL; arm < end; arm++)
    printf("  %-17s %s  %s %s\n", printable(arm->name), estimate_text(arm->estimate),
           bar_of(scale, arm->estimate), arm == bench->best ? "confirmed" : "");
}

// A command that is launched for each run pays for staging each time.
static const char *staging_proviso(const struct bench *bench) {
  double saved = bench->arms[SMALL].median_seconds - bench->best->median_seconds;
  if (!(bench->best->parts & PART_CODE) || bench->request.server ||
      bench->staging_seconds <= saved / 2)
    return "";
  return format(" if one launcher serves many runs, since staging takes %.2f s",
                bench->staging_seconds);
}

static void print_caution(const struct bench *bench) {
  double baseline = bench->arms[SMALL].median_seconds;
  if (bench->request.server && baseline > 1 && baseline - (double)(long)baseline < 0.03 &&
      bench->verdict == VERDICT_NONE)
    puts("If the load runs for a fixed time, as pgbench -T does, give it a fixed amount of work.");
}

static const char *conclusion(const struct bench *bench) {
  const struct arm *best = bench->best;
  if (!best && bench->has_dropped_arms)
    return "It could not be measured: no arm got its huge pages. Either the code that runs is in "
           "no whole window, or hugealign-doctor says why.";
  if (!best)
    return "It does not pay here: there is no code, heap or shared memory to put on huge pages.";
  const char *figure = estimate_text(best->estimate);
  switch (bench->verdict) {
  case VERDICT_GAIN:
    return format("It pays: %s times the speed%s, with: %s", figure, staging_proviso(bench),
                  command_line_for(bench, best));
  case VERDICT_NONE:
    return format("It does not pay here: the best arm, %s, has %s times the speed.", best->name,
                  figure);
  case VERDICT_LOSS:
    return format("It does not pay here: even the best arm, %s, loses, with %s times the speed.",
                  best->name, figure);
  case VERDICT_NOISY:
    break;
  }
  return format("It is too noisy to tell: it needs about %zu more rounds, so try --rounds %zu%s.",
                bench->more_rounds, bench->request.rounds + bench->more_rounds,
                bench->request.in_turns ? "" : ", or --turns if several may run at once");
}

static json_t *arm_as_json(const struct bench *bench, const struct arm *arm) {
  const struct estimate *e = &arm->estimate;
  return json_pack("{s:o, s:f, s:f, s:f, s:o, s:b, s:f, s:o, s:o, s:o}", "name",
                   json_text(arm->name), "speed", e->speed, "low", e->low, "high", e->high,
                   "rounds", json_count(e->rounds), "confirmed", arm == bench->best, "seconds",
                   arm->median_seconds, "huge_code_bytes", json_count(arm->seen.huge_code),
                   "huge_heap_bytes", json_count(arm->seen.data.heap.huge), "huge_shared_bytes",
                   json_count(arm->seen.data.shared.huge));
}

static void print_as_json(const struct bench *bench) {
  static const char *const names[] = {[VERDICT_GAIN] = "gain",
                                      [VERDICT_NONE] = "none",
                                      [VERDICT_LOSS] = "loss",
                                      [VERDICT_NOISY] = "noisy"};
  json_t *arms = json_array(), *files = json_array();
  for (size_t i = 0; i < bench->arm_count; i++)
    json_array_append_new(arms, arm_as_json(bench, &bench->arms[i]));
  for (size_t i = 0; i < bench->files.count; i++)
    json_array_append_new(files, json_text(bench->files.paths[i]));
  bool pays = bench->verdict == VERDICT_GAIN;
  print_json(json_pack("{s:s, s:o, s:o, s:o, s:b, s:f, s:o, s:o}", "verdict", names[bench->verdict],
                       "command", json_text(pays ? command_line_for(bench, bench->best) : NULL),
                       "message", json_text(conclusion(bench)), "more_rounds",
                       json_count(bench->more_rounds), "staged", bench->can_stage,
                       "staging_seconds", bench->staging_seconds, "files", files, "arms", arms));
}

void print_result(const struct bench *bench) {
  if (bench->request.json) {
    print_as_json(bench);
    return;
  }
  if (bench->arms[CONTROL].estimate.rounds)
    print_chart(bench);
  print_caution(bench);
  puts(printable(conclusion(bench)));
}
