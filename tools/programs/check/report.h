// SPDX-License-Identifier: MIT
#ifndef HUGEALIGN_CHECK_REPORT_H
#define HUGEALIGN_CHECK_REPORT_H

#include "rules.h"

enum skip {
  SKIP_NOT_ELF,
  SKIP_UNLINKED,
  SKIP_DEBUG,
  SKIP_SMALL,
  SKIP_EXCLUDED,
  SKIP_SYMLINK,
  SKIP_ARCHIVE,
  SKIP_FOREIGN,
  SKIP_COUNT
};

struct totals {
  uint64_t passed, failed, unreadable;
  uint64_t skipped[SKIP_COUNT];
};

struct presentation {
  bool quiet, map, summary;
};

// One output format. ON_UNREADABLE may be null: the message goes to stderr in any case.
struct reporter {
  void (*on_verdict)(const struct verdict *verdict, const struct presentation *presentation);
  void (*on_unreadable)(const char *path, const char *message);
  void (*on_end)(const struct totals *totals, const struct presentation *presentation);
};

extern const struct reporter text_reporter, json_reporter, junit_reporter, github_reporter;

// "100.0% of 6 MiB of code can be on huge pages", and why a file fails in spite of that
const char *summary_text(const struct verdict *verdict);

// "text-start, relro"
const char *broken_rules_text(const struct verdict *verdict);

const char *totals_text(const struct totals *totals);

void print_map(struct image image, struct range hot);

#endif
