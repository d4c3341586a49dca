// SPDX-License-Identifier: 0BSD
#ifndef HUGEALIGN_TEXT_H
#define HUGEALIGN_TEXT_H

#include "../plan/basics.h"

// A string under construction. What does not fit is dropped, and it always ends with a NUL.
struct text {
  char *at, *last;
};

#define TEXT_IN(array) ((struct text){(array), (array) + sizeof(array) - 1})

// Copies what fits in SIZE bytes. A null FROM counts as empty.
INTERNAL void copy_string(char *to, size_t size, const char *from);

// Like printf with %s, and for a uint64_t %u, %x, and %t for tenths. Control characters in %s
// become '?'.
INTERNAL void append(struct text *text, const char *format, ...);

// Writes "hugealign: SUBJECT: LEAD MESSAGE" to stderr as one line.
INTERNAL void say(const char *subject, const char *lead, const char *message);

#endif
