// SPDX-License-Identifier: MIT

#include "bench.h"
#include "lib/base/text.h"
#include "lib/cli/json.h"
#include <stdio.h>
#include <string.h>

#define CHART_WIDTH 21

struct scale {
  double low, high;
};

static int column_of(struct scale scale, double ratio) {
  return (int)((ratio - scale.low) / (scale.high - scale.low) * (CHART_WIDTH - 1) + 0.5);
}

// What the chart draws of E.
static struct scale extent_of(struct estimate e) {
  return has_interval(e) ? (struct scale){e.low, e.high} : (struct scale){e.speed, e.speed};
}

static struct scale scale_for(const struct bench *bench) {
  struct scale scale = {0.98, 1.02};
  for (size_t i = 0; i < bench->arm_count; i++) {
    struct scale extent = extent_of(bench->contest.entrants[i].estimate);
    scale.low = extent.low < scale.low ? extent.low : scale.low;
    scale.high = extent.high > scale.high ? extent.high : scale.high;
  }
  return scale;
}

static const char *bar_of(struct scale scale, struct estimate e) {
  char cells[CHART_WIDTH + 1] = "";
  int first = column_of(scale, extent_of(e).low), last = column_of(scale, extent_of(e).high);
  memset(cells, ' ', CHART_WIDTH);
  memset(cells + first, '-', last - first + 1);
  cells[column_of(scale, 1)] = '|';
  cells[column_of(scale, e.speed)] = 'o';
  return copy_text(cells);
}

// The median of what --metric has found.
static double figure_of(const struct bench *bench, const struct entrant *e) {
  return bench->request.metric.lower_is_better ? e->median.cost : 1 / e->median.cost;
}

static const char *memory_text(const struct observation *seen) {
  return format("%9s, %2d%% huge", size_text(seen->peak_bytes), (int)(seen->huge_share * 100));
}

static void print_chart(const struct bench *bench) {
  const struct entrant *baseline = &bench->contest.entrants[BASELINE];
  const char *memory = memory_text(&bench->arms[BASELINE].seen);
  printf("Speed against %s (%s, %s), with 95%% intervals:\n",
         bench->request.against ? "the other command" : "small pages",
         bench->request.metric.pattern ? format("figure %.6g", figure_of(bench, baseline))
                                       : format("%.3g s", baseline->median.seconds),
         memory + strspn(memory, " "));
  struct scale scale = scale_for(bench);
  for (const struct arm *arm = bench->arms + CONTROL; arm < bench->arms + bench->arm_count; arm++) {
    const struct entrant *e = entrant_of(bench, arm);
    printf("  %-17s %-22s %s %s %3zu round%s%s\n", printable(arm->name), estimate_text(e->estimate),
           bar_of(scale, e->estimate), memory_text(&arm->seen), e->estimate.rounds,
           plural(e->estimate.rounds), e->is_confirmed ? ", confirmed" : "");
  }
}

static json_t *arm_as_json(const struct bench *bench, const struct arm *arm) {
  const struct entrant *entrant = entrant_of(bench, arm);
  const struct estimate *e = &entrant->estimate;
  const struct observation *seen = &arm->seen;
  bool has_figure = bench->request.metric.pattern && e->rounds;
  return json_pack("{s:o, s:f, s:f, s:f, s:b, s:o, s:b, s:f, s:o, s:o, s:f, s:o, s:o, s:o}", "name",
                   json_text(arm->name), "speed", e->speed, "low", e->low, "high", e->high,
                   "has_interval", has_interval(*e), "rounds", json_count(e->rounds), "confirmed",
                   entrant->is_confirmed, "seconds", entrant->median.seconds, "metric",
                   has_figure ? json_real(figure_of(bench, entrant)) : json_null(),
                   "resident_bytes", json_count(seen->peak_bytes), "huge_share", seen->huge_share,
                   "huge_code_bytes", json_count(seen->huge_code), "huge_heap_bytes",
                   json_count(seen->data.heap.huge), "huge_shared_bytes",
                   json_count(seen->data.shared.huge));
}

static double staging_seconds(const struct bench *bench) {
  for (const struct arm *arm = bench->arms; arm < bench->arms + bench->arm_count; arm++)
    if (arm->parts & PART_CODE && bench->can_stage)
      return arm->seen.staging_seconds;
  return 0;
}

static void print_as_json(const struct bench *bench, const struct conclusion *c) {
  static const char *const names[] = {[VERDICT_GAIN] = "gain",
                                      [VERDICT_NONE] = "none",
                                      [VERDICT_LOSS] = "loss",
                                      [VERDICT_NOISY] = "noisy"};
  json_t *arms = json_array(), *files = json_array();
  bool has_contest = bench->arm_count > FIRST_TREATED && !bench->has_untried_arms;
  for (size_t i = 0; has_contest && i < bench->arm_count; i++)
    json_array_append_new(arms, arm_as_json(bench, &bench->arms[i]));
  for (size_t i = 0; i < bench->files.count; i++)
    json_array_append_new(files, json_text(bench->files.paths[i]));
  size_t best = bench->contest.best;
  print_json(
      json_pack("{s:s, s:o, s:o, s:o, s:o, s:b, s:f, s:o, s:o}", "verdict", names[c->verdict],
                "best", json_text(best == BASELINE ? NULL : bench->arms[best].name), "command",
                json_text(c->command), "message", json_text(joined(c->remarks, "\n", c->sentence)),
                "more_rounds", json_count(c->more_rounds), "staged", bench->can_stage,
                "staging_seconds", staging_seconds(bench), "files", files, "arms", arms));
}

void print_result(const struct bench *bench) {
  struct conclusion c = conclude(bench);
  if (bench->request.json) {
    print_as_json(bench, &c);
    return;
  }
  if (bench->contest.entrants[CONTROL].estimate.rounds)
    print_chart(bench);
  puts(joined(c.remarks, "\n", c.sentence));
}
