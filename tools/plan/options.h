// SPDX-License-Identifier: 0BSD
#ifndef HUGEALIGN_OPTIONS_H
#define HUGEALIGN_OPTIONS_H

#include "basics.h"

enum method { METHOD_FILE, METHOD_COPY, METHOD_HUGETLB, METHOD_COUNT };

enum option_flag {
  OPTION_OFF = 1,
  OPTION_REQUIRE = 2,
  OPTION_FORCE = 4,
  OPTION_WIDEN = 8,
  OPTION_LIBS = 16,
  OPTION_LOG = 32,
};

struct options {
  uint64_t hugetlb_size; // 0: that of a transparent huge page
  uint64_t budget_ms;    // 0: unlimited
  unsigned flags;
  uint8_t method_count;
  uint8_t methods[METHOD_COUNT];
};

#define DEFAULT_OPTIONS                                                                            \
  ((struct options){.budget_ms = 1000, .method_count = 2, .methods = {METHOD_FILE, METHOD_COPY}})

typedef void bad_word_handler(const char *word, size_t length);

// Applies the comma-separated words of TEXT in order. Skips those that it does not know, tells
// ON_BAD_WORD (if any) about each, and returns whether there were none.
INTERNAL bool parse_options(struct options *options, const char *text,
                            bad_word_handler *on_bad_word);

INTERNAL const char *method_name(enum method method);

#endif
