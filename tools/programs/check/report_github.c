// SPDX-License-Identifier: MIT
//
// GitHub's workflow commands. GitHub shows only the first ten errors and ten warnings of a step, so
// the annotations wait in memory, and where there are more, one that lists them all comes first.

#include "lib/base/text.h"
#include "report.h"

#define SHOWN_BY_GITHUB 10

static struct buffer annotations, overviews[2];
static size_t counts[2]; // both by severity

static const char *command_data(const char *text) {
  return encoded(text, "%", "%%%02X");
}

// Every line with a file name in it is a command, so that the name cannot be taken for one.
static void annotate(const char *level, const char *path, const char *title, const char *message) {
  fprintf(stream_of(&annotations), "::%s file=%s,title=hugealign-check%s::%s: %s\n", level,
          encoded(path, "%:,", "%%%02X"), title, command_data(path), message);
}

static void add_to_overview(enum severity severity, const char *path, const char *what) {
  counts[severity]++;
  fprintf(stream_of(&overviews[severity]), "%%0A%s: %s", command_data(path), what);
}

static void add_verdict(const struct verdict *verdict, const struct presentation *presentation) {
  for (size_t i = 0; i < verdict->finding_count; i++) {
    const struct finding *f = &verdict->findings[i];
    annotate(severity_name(f), verdict->path, format(" %s", rule_names[f->rule]),
             format("%s%%0Afix: %s", command_data(f->message), command_data(f->fix)));
    add_to_overview(f->severity, verdict->path, rule_names[f->rule]);
  }
  if (!presentation->quiet)
    annotate("notice", verdict->path, "", command_data(summary_text(verdict)));
}

static void add_unreadable(const char *path, const char *message) {
  annotate("error", path, "", command_data(message));
  add_to_overview(ERROR, path, command_data(message));
}

static void print_overview(enum severity severity, const char *level) {
  const char *list = contents_of(&overviews[severity]);
  if (counts[severity] > SHOWN_BY_GITHUB)
    printf("::%s title=hugealign-check::%zu %ss. The step's log has each, with its fix.%s\n", level,
           counts[severity], level, list);
}

static void print_all(const struct totals *totals, const struct presentation *presentation) {
  print_overview(ERROR, "error");
  print_overview(WARNING, "warning");
  fputs(contents_of(&annotations), stdout);
  if (!presentation->quiet)
    puts(totals_text(totals));
}

const struct reporter github_reporter = {add_verdict, add_unreadable, print_all};
