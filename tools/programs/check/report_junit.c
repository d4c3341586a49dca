// SPDX-License-Identifier: MIT
//
// JUnit XML, which GitLab and Jenkins display.

#include "lib/base/text.h"
#include "report.h"

#include <inttypes.h>

static const char *xml(const char *text) {
  return encoded(text, "<>&\"'", "&#%d;");
}

// The counts come first in the document, so the cases wait in memory.
static struct buffer cases;

static void open_case(const char *path) {
  fprintf(stream_of(&cases), "    <testcase classname=\"hugealign-check\" name=\"%s\">\n",
          xml(path));
}

static void junit_verdict(const struct verdict *verdict, const struct presentation *presentation) {
  (void)presentation;
  const char *details = "";
  for (size_t i = 0; i < verdict->finding_count; i++) {
    const struct finding *f = &verdict->findings[i];
    details = format("%s\n%s %s: %s\n  fix: %s", details, severity_name(f), rule_names[f->rule],
                     xml(f->message), xml(f->fix));
  }
  open_case(verdict->path);
  if (verdict->ok)
    fprintf(stream_of(&cases), "      <system-out>%s%s</system-out>\n", summary_text(verdict),
            details);
  else
    fprintf(stream_of(&cases), "      <failure message=\"%s\">%s%s</failure>\n",
            broken_rules_text(verdict), summary_text(verdict), details);
  fputs("    </testcase>\n", stream_of(&cases));
}

static void junit_unreadable(const char *path, const char *message) {
  open_case(path);
  fprintf(stream_of(&cases), "      <error message=\"%s\">%s: %s</error>\n    </testcase>\n",
          xml(message), xml(path), xml(message));
}

static void junit_end(const struct totals *totals, const struct presentation *presentation) {
  (void)presentation;
  printf("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n"
         "  <testsuite name=\"hugealign-check\" tests=\"%" PRIu64 "\" failures=\"%" PRIu64
         "\" errors=\"%" PRIu64 "\">\n"
         "%s    <system-out>%s</system-out>\n  </testsuite>\n</testsuites>\n",
         totals->passed + totals->failed + totals->unreadable, totals->failed, totals->unreadable,
         contents_of(&cases), totals_text(totals));
}

const struct reporter junit_reporter = {junit_verdict, junit_unreadable, junit_end};
