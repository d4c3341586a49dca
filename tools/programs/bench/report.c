// SPDX-License-Identifier: MIT

#include "bench.h"
#include "lib/base/text.h"
#include "lib/cli/json.h"
#include <stdio.h>
#include <string.h>

// The median of what --metric has found.
static double figure_of(const struct bench *bench, const struct entrant *e) {
  return bench->request.metric.lower_is_better ? e->median.cost : 1 / e->median.cost;
}

static const char *memory_text(const struct observation *seen) {
  return format("%9s, %2d%% huge", size_text(seen->peak_bytes), (int)(seen->huge_share * 100));
}

static void print_table(const struct bench *bench) {
  const struct entrant *baseline = &bench->contest.entrants[BASELINE];
  const char *memory = memory_text(&bench->arms[BASELINE].seen);
  printf("Speed against %s (%s, %s), with 95%% intervals:\n",
         bench->request.against ? "the other command" : "small pages",
         bench->request.metric.pattern ? format("figure %.6g", figure_of(bench, baseline))
                                       : format("%.3g s", baseline->median.seconds),
         memory + strspn(memory, " "));
  for (const struct arm *arm = bench->arms + CONTROL; arm < bench->arms + bench->arm_count; arm++) {
    const struct entrant *e = entrant_of(bench, arm);
    printf("  %-17s %-22s %s %3zu round%s%s\n", printable(arm->name), estimate_text(e->estimate),
           memory_text(&arm->seen), e->estimate.rounds, plural(e->estimate.rounds),
           e->is_confirmed ? ", confirmed" : "");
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
    print_table(bench);
  puts(joined(c.remarks, "\n", c.sentence));
}
