// SPDX-License-Identifier: 0BSD
#ifndef HUGEALIGN_OPTIONS_H
#define HUGEALIGN_OPTIONS_H

#include "methods.h"

// The option words that are just on or off. Each is also a member of struct options.
#define FOR_EACH_SWITCH(X)                                                                         \
  X(off) X(require) X(force) X(widen) X(libs) X(hot) X(heap) X(shared) X(pack) X(log)

struct options {
  enum method methods[METHOD_COUNT]; // in the order to try
  unsigned method_count;
  uint64_t hugetlb_size; // 0: that of a transparent huge page
  uint64_t budget_ms;    // 0: unlimited
  uint64_t spare;        // valid with has_spare
  bool has_spare;
#define AS_MEMBER(word) bool word;
  FOR_EACH_SWITCH(AS_MEMBER)
#undef AS_MEMBER
};

#define DEFAULT_OPTIONS                                                                            \
  ((struct options){.methods = {METHOD_FILE}, .method_count = 1, .budget_ms = 1000})

// The default methods of the preloaded library, since most files that it meets are not aligned.
#define PRELOAD_METHODS "file,copy"

// All words, for a message.
#define METHOD_IN_A_MESSAGE(constant, word, ...) #word ", "
#define SWITCH_IN_A_MESSAGE(word) #word ", "
#define OPTION_WORDS                                                                               \
  FOR_EACH_METHOD(METHOD_IN_A_MESSAGE)                                                             \
  "hugetlb=SIZE, " FOR_EACH_SWITCH(SWITCH_IN_A_MESSAGE) "budget=MS, spare=SIZE"

// The bare names, each with a comma on both sides. A stub records them in a note.
#define METHOD_IN_A_LIST(constant, word, ...) #word ","
#define SWITCH_IN_A_LIST(word) #word ","
#define OPTION_NAMES                                                                               \
  "," FOR_EACH_METHOD(METHOD_IN_A_LIST) FOR_EACH_SWITCH(SWITCH_IN_A_LIST) "budget,spare,"

typedef void bad_word_handler(const char *word, size_t length);

// Applies the comma-separated words of TEXT, which may be null, in order. Skips those that it does
// not know, tells ON_BAD_WORD (if any) about each, and returns whether there were none.
INTERNAL bool parse_options(struct options *options, const char *text,
                            bad_word_handler *on_bad_word);

// The options that TEXT, which may be null, gives on top of the defaults.
static inline struct options options_from(const char *text) {
  struct options options = DEFAULT_OPTIONS;
  parse_options(&options, text, NULL);
  return options;
}

// Whether OPTIONS need the code in data/, which a link adds only then.
static inline bool needs_heap_code(const struct options *options) {
  return options->heap || options->shared || options->pack;
}

// What the methods in OPTIONS come to: whether any copies, and whether all need THP.
static inline struct method_traits traits_of_all(const struct options *options) {
  struct method_traits all = {.needs_thp = true};
  for (unsigned i = 0; i < options->method_count; i++) {
    all.copies |= traits_of(options->methods[i]).copies;
    all.needs_thp &= traits_of(options->methods[i]).needs_thp;
  }
  return all;
}

// Whether TEXT, which may be null, has a say on the methods, or leaves them to the default.
static inline bool chooses_methods(const char *text) {
  struct options named = {0}, left = options_from(PRELOAD_METHODS);
  unsigned count = left.method_count;
  parse_options(&named, text, NULL);
  parse_options(&left, text, NULL);
  return named.off || named.method_count || left.method_count != count;
}

#endif
