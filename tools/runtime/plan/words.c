// SPDX-License-Identifier: 0BSD
//
// Words and numbers as people type them, read without libc.

#include "words.h"

OUT_OF_LINE const char *after_prefix(const char *text, const char *prefix) {
  while (*prefix)
    // NOLINTNEXTLINE(clang-analyzer-core.CallAndMessage): a NUL in TEXT ends the loop
    if (lower_case(*text++) != *prefix++)
      return NULL;
  return text;
}

OUT_OF_LINE bool is_word(const char *text, const char *word) {
  const char *rest = after_prefix(text, word);
  return rest && !*rest;
}

const char *nth_string(const char *strings, unsigned index) {
  for (; index; strings++)
    index -= *strings == '\0';
  return strings;
}

// Above any base if C is no digit.
static unsigned digit_value(char c) {
  c = lower_case(c);
  if (c >= '0' && c <= '9')
    return c - '0';
  return c >= 'a' && c <= 'z' ? c - 'a' + 10U : UINT32_MAX;
}

const char *parse_digits(const char *text, unsigned base, uint64_t *value) {
  const char *start = text;
  for (*value = 0;; text++) {
    // NOLINTNEXTLINE(clang-analyzer-core.CallAndMessage): a NUL in TEXT ends the loop
    unsigned digit = digit_value(*text);
    if (digit >= base)
      return text == start ? NULL : text;
    if (__builtin_mul_overflow(*value, base, value) || __builtin_add_overflow(*value, digit, value))
      return NULL;
  }
}

bool parse_size(const char *text, uint64_t *size) {
  const char *hex = after_prefix(text, "0x");
  text = hex ? parse_digits(hex, 16, size) : parse_digits(text, 10, size);
  if (!text)
    return false;
  for (int i = 0; i < 3 && !hex; i++) {
    if (lower_case(*text) == "kmg"[i]) {
      text += lower_case(text[1]) == 'i' ? 2 : 1;
      if (__builtin_mul_overflow(*size, UINT64_C(1024) << 10 * i, size))
        return false;
      break;
    }
  }
  return !*text || is_word(text, "b");
}
