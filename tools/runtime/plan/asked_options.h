// SPDX-License-Identifier: 0BSD
#ifndef HUGEALIGN_ASKED_OPTIONS_H
#define HUGEALIGN_ASKED_OPTIONS_H

// Whether a file's built-in options give what a gate's --options asks for. Options are compared by
// their effect, so a default counts, and an option that a later one undoes does not.

#include "options.h"

#include <stdio.h>

static inline bool have_same_settings(const struct options *a, const struct options *b) {
#define IS_SAME(name) a->name == b->name &&
  return FOR_EACH_SWITCH(IS_SAME) a->budget_ms == b->budget_ms && a->has_spare == b->has_spare &&
         a->spare == b->spare;
#undef IS_SAME
}

static inline bool has_method(const struct options *options, enum method method) {
  for (unsigned i = 0; i < options->method_count; i++)
    if (options->methods[i] == method)
      return true;
  return false;
}

// The file may have more options and methods than were asked for, except for "off".
static inline bool has_asked_options(struct options has, const char *asked) {
  struct options alone = {0}, on_top = has;
  parse_options(&alone, asked, NULL);
  parse_options(&on_top, asked, NULL);
  // Behind a list of all methods, the only ones missing are those that ASKED has with "no-".
  char text[1024];
  snprintf(text, sizeof text, FOR_EACH_METHOD(METHOD_IN_A_LIST) "%s", asked);
  struct options allowed = options_from(text);
  for (int method = 0; method < METHOD_COUNT; method++)
    if (has_method(&has, method) ? !has_method(&allowed, method) : has_method(&alone, method))
      return false;
  return have_same_settings(&has, &on_top) && has.off == alone.off &&
         (!alone.hugetlb_size || alone.hugetlb_size == has.hugetlb_size);
}

#endif
