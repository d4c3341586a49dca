// SPDX-License-Identifier: MIT
#ifndef HUGEALIGN_BENCH_WORDS_H
#define HUGEALIGN_BENCH_WORDS_H

#include "lib/base/memory.h"

struct words {
  const char **list; // the caller frees it
  size_t count;
};

static inline void add_word(struct words *words, const char *word) {
  words->list = with_one_more(words->list, words->count, sizeof *words->list);
  words->list[words->count++] = word;
}

static inline void add_pair(struct words *words, const char *first, const char *second) {
  add_word(words, first);
  add_word(words, second);
}

#endif
