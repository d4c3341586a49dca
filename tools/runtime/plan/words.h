// SPDX-License-Identifier: 0BSD
#ifndef HUGEALIGN_WORDS_H
#define HUGEALIGN_WORDS_H

#include "basics.h"

// Base pages end at 64 KiB, and no architecture has huge pages above 16 GiB.
#define MIN_PAGE_SIZE (UINT64_C(1) << 16)
#define MAX_PAGE_SIZE (UINT64_C(1) << 34)

static inline bool is_page_size(uint64_t size) {
  return is_power_of_two(size) && size >= MIN_PAGE_SIZE && size <= MAX_PAGE_SIZE;
}

static inline char lower_case(char c) {
  return c >= 'A' && c <= 'Z' ? (char)(c + 'a' - 'A') : c;
}

// Environment files hand over blanks, carriage returns and quotes as they were typed.
static inline bool is_filler(char c) {
  return (unsigned char)c <= ' ' || c == '"' || c == '\'';
}

// What follows PREFIX, which is in lower case, in TEXT, which may be in any. Null if it differs.
INTERNAL const char *after_prefix(const char *text, const char *prefix);

INTERNAL bool is_word(const char *text, const char *word);

// The string at INDEX in STRINGS, where each ends with a NUL. An array of pointers would need
// relocating, which nobody does for an embedded stub.
INTERNAL const char *nth_string(const char *strings, unsigned index);

// What follows the digits at the start of TEXT. Null if there are none, or too many.
INTERNAL const char *parse_digits(const char *text, unsigned base, uint64_t *value);

// Takes 2M, 2m, 2MB, 2MiB, 2048kB, 2097152 and 0x200000. Units are powers of 1024.
INTERNAL bool parse_size(const char *text, uint64_t *size);

#endif
