// SPDX-License-Identifier: MIT

#include "lib/base/text.h"
#include "lib/cli/arguments.h"
#include "lib/cli/program.h"
#include "report.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

static const char *coverage_text(const struct verdict *verdict) {
  const struct prediction *p = &verdict->prediction;
  const char *worst = eligible_text(&p->worst);
  const char *aligned = eligible_text(&p->aligned);
  uint64_t code_bytes = p->aligned.code_bytes + p->aligned.by_kind[WINDOW_STRAY];
  return format("%s of %s of code%s can be on huge pages%s%s%s%s", worst, size_text(code_bytes),
                p->image.only.end
                    ? format(" around the hot range of %s", size_text(range_size(p->image.only)))
                    : "",
                p->address_is_certain && share_by_file(p) < eligible_share(&p->worst)
                    ? format(", %s without a copy", text_by_file(p))
                    : "",
                verdict->widen ? ", with widen" : "",
                options_from(verdict->stub.options).off ? ", but its options say off" : "",
                strcmp(worst, aligned) != 0 ? format(" (%s if it happens to load aligned)", aligned)
                                            : "");
}

const char *broken_rules_text(const struct verdict *verdict) {
  const char *names = "";
  for (size_t i = 0; i < verdict->finding_count; i++)
    if (verdict->findings[i].severity == ERROR &&
        !strstr(names, rule_names[verdict->findings[i].rule]))
      names = joined(names, ", ", rule_names[verdict->findings[i].rule]);
  return names;
}

const char *summary_text(const struct verdict *verdict) {
  const char *figures = joined(coverage_text(verdict), "; ", decay_text(&verdict->order));
  if (verdict->ok || eligible_share(&verdict->prediction.worst) < 0.9)
    return figures;
  return format("it breaks %s, although %s", broken_rules_text(verdict), figures);
}

const char *totals_text(const struct totals *totals) {
  static const char *const reasons[SKIP_COUNT] = {"not ELF",
                                                  "objects",
                                                  "debug-only",
                                                  "small",
                                                  "excluded",
                                                  "symbolic links",
                                                  "archives, not examined",
                                                  "not for 64-bit Linux"};
  const char *details = NULL;
  uint64_t skipped = 0;
  for (int i = 0; i < SKIP_COUNT; i++) {
    if (totals->skipped[i])
      details = format("%s%" PRIu64 " %s", details ? format("%s, ", details) : "",
                       totals->skipped[i], reasons[i]);
    skipped += totals->skipped[i];
  }
  return format("%" PRIu64 " ok, %" PRIu64 " failed, %" PRIu64 " unreadable, %" PRIu64 " skipped%s",
                totals->passed, totals->failed, totals->unreadable, skipped,
                details ? format(" (%s)", details) : "");
}

static void print_verdict(const struct verdict *verdict, const struct presentation *presentation) {
  if (presentation->quiet && verdict->ok)
    return;
  printf("%s: %s: %s\n", printable(verdict->path),
         verdict->ok ? painted(GREEN, "ok") : painted(RED, "FAILED"), summary_text(verdict));
  for (size_t i = 0; i < verdict->finding_count; i++) {
    const struct finding *finding = &verdict->findings[i];
    printf("  %s %s: %s\n",
           painted(finding->severity == ERROR ? RED : YELLOW, severity_name(finding)),
           rule_names[finding->rule], finding->message);
    if (i + 1 == verdict->finding_count || strcmp(finding->fix, finding[1].fix) != 0)
      printf("    fix: %s\n", finding->fix);
  }
  if (presentation->map)
    print_map(verdict->prediction.image, verdict->stub.hot);
}

static void print_totals(const struct totals *totals, const struct presentation *presentation) {
  if (presentation->summary && !presentation->quiet)
    puts(totals_text(totals));
}

const struct reporter text_reporter = {print_verdict, NULL, print_totals};
