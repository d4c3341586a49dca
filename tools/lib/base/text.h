// SPDX-License-Identifier: MIT
#ifndef HUGEALIGN_BASE_TEXT_H
#define HUGEALIGN_BASE_TEXT_H

// Strings for reports. Each belongs to the innermost scope: see scope.h.

#include "runtime/plan/basics.h"
#include "scope.h"
#include <stdio.h>

__attribute__((format(printf, 1, 2))) const char *format(const char *pattern, ...);
char *copy_text(const char *text);

// Text that is written through a stream. It starts out zeroed, and contents_of() closes it.
struct buffer {
  FILE *stream;
  char *text;
  size_t size;
};
FILE *stream_of(struct buffer *buffer);
const char *contents_of(struct buffer *buffer);

// FIRST and SECOND, with SEPARATOR between them unless one is empty.
const char *joined(const char *first, const char *separator, const char *second);

// For qsort and bsearch: compares strings, or structures whose first member is one.
int by_first_string(const void *a, const void *b);

// TEXT with VALUE in the place of each OLD.
const char *replaced(const char *text, const char *old, const char *value);

// Text is UTF-8 whatever the user's locale is. The functions here see to that themselves.
void use_utf8(void);

// TEXT with \xNN for each byte that is not UTF-8, or is part of a control character.
const char *printable(const char *text);

// TEXT with \xNN for each byte that is not UTF-8.
const char *valid_utf8(const char *text);

// Printable TEXT, with each of SPECIALS written as its number by PATTERN.
const char *encoded(const char *text, const char *specials, const char *pattern);

// TEXT as one word for a shell.
const char *shell_word(const char *text);

// PATH as one word for a shell, which no program takes for an option.
const char *path_word(const char *path);

// "cannot ACTION PATH: " and what errno says.
const char *failure_text(const char *action, const char *path);

// The unit to write BYTES in: 1 for KiB, 2 for MiB, 3 for GiB.
static inline int unit_power(uint64_t bytes) {
  return 1 + (bytes >> 20 != 0) + (bytes >> 30 != 0);
}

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
