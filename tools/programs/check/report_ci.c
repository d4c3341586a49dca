// SPDX-License-Identifier: MIT
//
// The formats that CI services display: JUnit XML and GitHub's workflow commands.

#include "lib/base/memory.h"
#include "lib/base/text.h"
#include "report.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// Printable TEXT, with each of SPECIALS written as its number by PATTERN.
static const char *encoded(const char *text, const char *specials, const char *pattern) {
  const char *done = "";
  text = printable(text);
  for (size_t plain; text[plain = strcspn(text, specials)]; text += plain + 1)
    done = format("%s%.*s%s", done, (int)plain, text, format(pattern, text[plain]));
  return format("%s%s", done, text);
}

static const char *xml(const char *text) {
  return encoded(text, "<>&\"'", "&#%d;");
}

// The counts come first in the document, so the cases wait in memory.
static FILE *cases;
static char *case_bytes;
static size_t case_size;

static void open_case(const char *path) {
  cases = cases ? cases : allocated(open_memstream(&case_bytes, &case_size));
  fprintf(cases, "    <testcase classname=\"hugealign-check\" name=\"%s\">\n", xml(path));
}

static void junit_verdict(const struct verdict *verdict, const struct presentation *presentation) {
  (void)presentation;
  const char *errors = "", *details = "";
  for (size_t i = 0; i < verdict->finding_count; i++) {
    const struct finding *f = &verdict->findings[i];
    if (is_error(f->rule))
      errors = format("%s%s%s", errors, *errors ? ", " : "", rule_names[f->rule]);
    details = format("%s\n%s %s: %s\n  fix: %s", details, severity_of(f->rule), rule_names[f->rule],
                     xml(f->message), xml(f->fix));
  }
  open_case(verdict->path);
  if (verdict->ok)
    fprintf(cases, "      <system-out>%s%s</system-out>\n", coverage_text(verdict), details);
  else
    fprintf(cases, "      <failure message=\"%s\">%s%s</failure>\n", errors, coverage_text(verdict),
            details);
  fputs("    </testcase>\n", cases);
}

static void junit_unreadable(const char *path, const char *message) {
  open_case(path);
  fprintf(cases, "      <error message=\"%s\"/>\n    </testcase>\n", xml(message));
}

static void junit_end(const struct totals *totals, const struct presentation *presentation) {
  (void)presentation;
  if (cases)
    fclose(cases);
  printf("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n"
         "  <testsuite name=\"hugealign-check\" tests=\"%" PRIu64 "\" failures=\"%" PRIu64
         "\" errors=\"%" PRIu64 "\">\n"
         "%s    <system-out>%s</system-out>\n  </testsuite>\n</testsuites>\n",
         totals->passed + totals->failed + totals->unreadable, totals->failed, totals->unreadable,
         case_bytes ? case_bytes : "", totals_text(totals));
  free(case_bytes);
}

const struct reporter junit_reporter = {junit_verdict, junit_unreadable, junit_end};

static const char *command_data(const char *text) {
  return encoded(text, "%", "%%%02X");
}

// Every line with a file name in it is a command, so that the name cannot be taken for one.
static void annotate(const char *level, const char *path, const char *title, const char *message) {
  printf("::%s file=%s,title=hugealign-check%s::%s: %s\n", level, encoded(path, "%:,", "%%%02X"),
         title, command_data(path), message);
}

static void github_verdict(const struct verdict *verdict, const struct presentation *presentation) {
  for (size_t i = 0; i < verdict->finding_count; i++) {
    const struct finding *f = &verdict->findings[i];
    annotate(severity_of(f->rule), verdict->path, format(" %s", rule_names[f->rule]),
             format("%s%%0Afix: %s", command_data(f->message), command_data(f->fix)));
  }
  if (!presentation->quiet)
    annotate("notice", verdict->path, "", command_data(coverage_text(verdict)));
}

static void github_unreadable(const char *path, const char *message) {
  annotate("error", path, "", command_data(message));
}

static void github_end(const struct totals *totals, const struct presentation *presentation) {
  if (!presentation->quiet)
    puts(totals_text(totals));
}

const struct reporter github_reporter = {github_verdict, github_unreadable, github_end};
