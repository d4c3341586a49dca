// SPDX-License-Identifier: 0BSD
#ifndef HUGEALIGN_PLAN_METHODS_H
#define HUGEALIGN_PLAN_METHODS_H

#include "words.h"

// The ways to put a window on a huge page. Code that must know each method expands this list and
// builds a name from the word, such as apply_file. So a new row does not compile until the stub,
// the result in hugealign.h and the doctor all know it.
//
//  constant, option word, letter in a picture of windows, makes a private copy, needs THP
#define FOR_EACH_METHOD(X)                                                                         \
  X(METHOD_FILE, file, 'F', false, true)                                                           \
  X(METHOD_COPY, copy, 'C', true, true)                                                            \
  X(METHOD_HUGETLB, hugetlb, 'H', true, false)

enum method {
#define AS_CONSTANT(constant, ...) constant,
  FOR_EACH_METHOD(AS_CONSTANT)
#undef AS_CONSTANT
};

#define AS_ONE_MORE(...) +1 // NOLINT(bugprone-macro-parentheses)
enum { METHOD_COUNT = 0 FOR_EACH_METHOD(AS_ONE_MORE) };
#undef AS_ONE_MORE

struct method_traits {
  char letter;
  bool copies, needs_thp;
};

static inline struct method_traits traits_of(enum method method) {
#define AS_ROW(constant, word, ...) {__VA_ARGS__},
  static const struct method_traits traits[] = {FOR_EACH_METHOD(AS_ROW)};
#undef AS_ROW
  return traits[method];
}

static inline const char *method_name(enum method method) {
#define AS_STRING(constant, word, ...) #word "\0"
  return nth_string(FOR_EACH_METHOD(AS_STRING), method);
#undef AS_STRING
}

#endif
