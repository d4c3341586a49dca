// SPDX-License-Identifier: MIT
#ifndef HUGEALIGN_CHECK_REPORT_H
#define HUGEALIGN_CHECK_REPORT_H

#include "rules.h"

// Each with its JSON key, and its words in the totals.
#define FOR_EACH_SKIP(X)                                                                           \
  X(SKIP_NOT_ELF, "not_elf", "not ELF")                                                            \
  X(SKIP_UNLINKED, "object", "objects")                                                            \
  X(SKIP_DEBUG, "debug_only", "debug-only")                                                        \
  X(SKIP_SMALL, "small", "small")                                                                  \
  X(SKIP_EXCLUDED, "excluded", "excluded")                                                         \
  X(SKIP_SYMLINK, "symlink", "symbolic links")                                                     \
  X(SKIP_ARCHIVE, "archive", "archives, not examined")                                             \
  X(SKIP_FOREIGN, "other_platform", "not for 64-bit Linux")

#define AS_SKIP(constant, key, words) constant,
enum skip { FOR_EACH_SKIP(AS_SKIP) SKIP_COUNT };

struct totals {
  uint64_t passed, failed, unreadable;
  uint64_t skipped[SKIP_COUNT];
};

struct presentation {
  bool quiet, summary;
  int map; // set by getopt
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

// Counts one more file.
void show_progress(bool quiet);
void hide_progress(void);

#endif
