// SPDX-License-Identifier: MIT
//
// check: the report of what a running service has and lacks.

#include "findings.h"
#include "lib/base/text.h"
#include "lib/cli/json.h"
#include "lib/cli/program.h"
#include "service.h"
#include <stdio.h>
#include <string.h>

struct explanation {
  const char *cause, *message, *remedy;
};

static struct explanation explain(enum lack lack, const char *unit) {
#define AS_ROW(constant, ...) [LACK_##constant] = {__VA_ARGS__},
  static const struct explanation explanations[] = {FOR_EACH_LACK(AS_ROW)};
#undef AS_ROW
  struct explanation explanation = explanations[lack];
  const char *remedy = explanation.remedy, *gap = remedy ? strstr(remedy, "%s") : NULL;
  if (gap)
    explanation.remedy = format("%.*s%s%s", (int)(gap - remedy), remedy, shell_word(unit), gap + 2);
  return explanation;
}

static void print_finding(const struct finding *finding, const char *unit) {
  const char *subject =
      joined(finding->part, " of ", finding->path ? printable(finding->path) : "");
  struct explanation why = explain(finding->lack, unit);
  if (finding->lack)
    printf("%s: %s: %s. Remedy: %s\n", unit, painted(RED, subject), why.message, why.remedy);
  else if (finding->huge)
    printf("%s: %s: %s of %s in use is on huge pages\n", unit, painted(GREEN, subject),
           size_text(finding->huge), size_text(finding->resident));
  else
    printf("%s: %s: ready, but too little is in use for a huge page\n", unit, subject);
}

static json_t *finding_json(const struct finding *finding, const char *unit) {
  struct explanation why = explain(finding->lack, unit);
  return json_pack("{sosssosbsososososo}", "unit", json_text(unit), "part", finding->part, "path",
                   json_text(finding->path), "ok", !finding->lack, "resident_bytes",
                   json_count(finding->resident), "huge_bytes", json_count(finding->huge), "cause",
                   json_text(why.cause), "message", json_text(why.message), "remedy",
                   json_text(why.remedy));
}

// Into LIST, or if that is null, as text. Returns whether nothing is lacking.
static bool report(const struct finding *findings, const char *unit, json_t *list) {
  bool is_ok = true;
  for (const struct finding *finding = findings; finding->part; finding++) {
    if (list)
      json_array_append_new(list, finding_json(finding, unit));
    else
      print_finding(finding, unit);
    is_ok &= !finding->lack;
  }
  return is_ok;
}

int check_service(const struct command_line *line) {
  struct unit unit = find_unit(line->unit);
  refuse_unknown_unit(&unit);
  const struct unit *instances = instances_of(&unit);
  const struct unit idle_template[] = {unit, {0}};
  if (!instances->name)
    instances = idle_template;
  json_t *list = line->json ? json_array() : NULL;
  bool is_ok = true;
  for (const struct unit *instance = instances; instance->name; instance++)
    is_ok &= report(examine_service(instance), instance->name, list);
  if (list)
    print_json(json_pack("{sbso}", "ok", is_ok, "findings", list));
  return is_ok ? EXIT_GOOD : EXIT_FINDING;
}
