// SPDX-License-Identifier: MIT
//
// check and list: the reports of what is enabled, and what a running service has of that.

#include "lib/base/text.h"
#include "lib/cli/json.h"
#include "lib/cli/program.h"
#include "lib/proc/collapsible.h"
#include "service.h"
#include <stdio.h>

static struct cause explain(enum cause_kind kind, const char *unit) {
  const char *name = shell_word(unit);
  if (kind == CAUSE_UNUSED)
    return cause_with(kind, .detail = "it runs none of the files that were enabled",
                      .advice = format("enable %s again while it runs", name));
  if (kind == CAUSE_THP_NEVER)
    return cause_against_collapsing();
  return cause_with(
      kind, .file = name,
      .advice = "look for a setting of the program's own, such as disable-thp in redis.conf");
}

static void print_finding(const struct finding *finding, const char *unit) {
  const char *subject =
      joined(finding->part, " of ", finding->path ? printable(finding->path) : "");
  struct cause why = explain(finding->cause, unit);
  if (finding->cause)
    printf("%s: %s: %s. Remedy: %s\n", unit, painted(RED, subject), why.message, why.remedy);
  else if (finding->huge)
    printf("%s: %s: %s of %s in use is on huge pages\n", unit, painted(GREEN, subject),
           size_text(finding->huge), size_text(finding->resident));
  else
    printf("%s: %s: ready, but too little of it is dense enough for a huge page\n", unit, subject);
}

static json_t *finding_json(const struct finding *finding, const char *unit) {
  struct cause why = explain(finding->cause, unit);
  return json_pack("{sosssosbsososososo}", "unit", json_text(unit), "part", finding->part, "path",
                   json_text(finding->path), "ok", !finding->cause, "resident_bytes",
                   json_count(finding->resident), "huge_bytes", json_count(finding->huge), "cause",
                   json_text(why.name), "message", json_text(why.message), "remedy",
                   json_text(why.remedy));
}

int check_service(const struct command_line *line) {
  struct service service = find_service(line->unit);
  refuse_unknown_service(&service);
  const struct service *instances = instances_of(&service);
  const struct service idle_template[] = {service, {0}};
  if (!instances->name)
    instances = idle_template;
  json_t *list = line->json ? json_array() : NULL;
  bool is_ok = true;
  for (const struct service *unit = instances; unit->name; unit++) {
    for (const struct finding *finding = examine_service(unit); finding->part; finding++) {
      if (list)
        json_array_append_new(list, finding_json(finding, unit->name));
      else
        print_finding(finding, unit->name);
      is_ok &= !finding->cause;
    }
  }
  if (list)
    print_json(json_pack("{sbso}", "ok", is_ok, "findings", list));
  return is_ok ? EXIT_GOOD : EXIT_FINDING;
}

int list_services(const struct command_line *line) {
  json_t *list = json_array();
  for (const char *const *unit = units_with_our_files(); *unit; unit++) {
    struct enabled enabled;
    if (read_enabled(*unit, &enabled) != RECORD_READ) {
      complain("%s has no record that this version can read. Enable it again, or disable it",
               *unit);
      continue;
    }
    json_array_append_new(list, json_pack("{sososbsbso}", "unit", json_text(*unit), "code",
                                          json_text(enabled.code), "heap", enabled.heap, "shared",
                                          enabled.shared, "options", json_text(enabled.options)));
    if (!line->json)
      printf("%s: --code=%s%s%s%s%s\n", printable(*unit), printable(enabled.code),
             enabled.heap ? " --heap" : "", enabled.shared ? " --shared" : "",
             *enabled.options ? " --options " : "", printable(enabled.options));
  }
  if (line->json)
    print_json(json_pack("{sO}", "units", list));
  json_decref(list);
  return EXIT_GOOD;
}
