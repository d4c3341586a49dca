// SPDX-License-Identifier: MIT

#include "lib/base/text.h"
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
#define AS_WORDS(constant, key, words) words,
  static const char *const reasons[] = {FOR_EACH_SKIP(AS_WORDS)};
  const char *details = "";
  uint64_t skipped = 0;
  for (int i = 0; i < SKIP_COUNT; i++) {
    if (totals->skipped[i])
      details = joined(details, ", ", format("%" PRIu64 " %s", totals->skipped[i], reasons[i]));
    skipped += totals->skipped[i];
  }
  return format("%" PRIu64 " ok, %" PRIu64 " failed, %" PRIu64 " unreadable, %" PRIu64 " skipped%s",
                totals->passed, totals->failed, totals->unreadable, skipped,
                *details ? format(" (%s)", details) : "");
}

#define CELLS 32

// A cell shows what matters most in it, so that a few writable bytes stay visible.
static char cell_symbol(const struct image *image, struct range cell) {
  if (has_segment(image, cell, PF_W))
    return 'w';
  for (size_t i = 0; i < image->phdr_count; i++)
    if (!is_code(&image->phdrs[i]) && range_size(pages_within(image, &image->phdrs[i], cell)))
      return 'r';
  return has_segment(image, cell, PF_X) ? '#' : '.';
}

static const char *draw_window(const struct image *image, const struct window *w) {
  char cells[CELLS + 1] = "";
  uint64_t cell_size = image->window_size / CELLS;
  for (int i = 0; i < CELLS; i++)
    cells[i] = cell_symbol(image, range_at(w->start + i * cell_size, cell_size));
  return format("|%s| %s%s", cells, window_kind_name(w->kind),
                is_eligible(w, true) && w->file_faults ? ", only as a copy" : "");
}

// --map: a row for each window that holds code, with equal rows folded.
static void print_map(struct image whole, struct range hot) {
  const struct image *image = &whole;
  whole.only = range_at(0, 0);
  printf("  windows of %s: # code, r read-only, w writable, . unused\n",
         size_text(image->window_size));
  struct window w = {0};
  for (bool more = next_window(image, &w); more;) {
    const char *row = draw_window(image, &w);
    uint64_t start = w.start, count = 1;
    while ((more = next_window(image, &w)) && w.start == start + count * image->window_size &&
           strcmp(draw_window(image, &w), row) == 0)
      count++;
    printf("  %12s %s%s\n", format("0x%" PRIx64, start - image->bias), row,
           count > 1 ? format(" x %" PRIu64, count) : "");
  }
  if (hot.end)
    printf("  hot range: 0x%" PRIx64 "-0x%" PRIx64 ", %s\n", hot.start, hot.end,
           size_text(range_size(hot)));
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
