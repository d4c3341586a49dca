// SPDX-License-Identifier: MIT
#ifndef HUGEALIGN_CLI_TEXT_H
#define HUGEALIGN_CLI_TEXT_H

// Strings for reports. All are valid until release_texts(), so calls can be nested freely.

#include "plan/basics.h"

__attribute__((format(printf, 1, 2))) const char *format(const char *pattern, ...);
char *copy_text(const char *text);
void release_texts(void);

// TEXT with \xNN for each byte that is not UTF-8, or is part of a control character.
const char *printable(const char *text);

// TEXT with \xNN for each byte that is not UTF-8.
const char *valid_utf8(const char *text);

// TEXT as one word for a shell.
const char *shell_word(const char *text);

// PATH as one word for a shell, which no program takes for an option.
const char *path_word(const char *path);

// "cannot ACTION PATH: " and what errno says.
const char *failure_text(const char *action, const char *path);

// "5.3 MiB"
const char *size_text(uint64_t bytes);

// "99.9%". Rounds down, so that only all is 100.0%.
const char *percent_text(uint64_t part, uint64_t whole);

static inline double share(uint64_t part, uint64_t whole) {
  return whole ? (double)part / (double)whole : 0;
}

static inline const char *plural(uint64_t count) {
  return count == 1 ? "" : "s";
}

#endif
