// SPDX-License-Identifier: 0BSD
#ifndef HUGEALIGN_OUTCOME_H
#define HUGEALIGN_OUTCOME_H

#include "../plan/words.h"

// What a failure costs. A cause that the next window would meet again ends the method's turn.
enum cause_reach { ONE_WINDOW, ALL_WINDOWS };

// Why a window stays small, and what the log says. The manual explains each text.
#define FOR_EACH_CAUSE(X)                                                                          \
  X(CAUSE_NONE, ONE_WINDOW, "")                                                                    \
  X(CAUSE_FILE_LAYOUT, ONE_WINDOW, "file layout unfit")                                            \
  X(CAUSE_MODIFIED, ONE_WINDOW, "modified page")                                                   \
  X(CAUSE_OTHER_MAPPING, ONE_WINDOW, "other mapping")                                              \
  X(CAUSE_NOT_FROM_FILE, ONE_WINDOW, "not on this filesystem")                                     \
  X(CAUSE_UNOPENABLE, ONE_WINDOW, "cannot open")                                                   \
  X(CAUSE_NO_PROC, ONE_WINDOW, "no /proc")                                                         \
  X(CAUSE_DISABLED, ALL_WINDOWS, "THP disabled")                                                   \
  X(CAUSE_BUDGET, ALL_WINDOWS, "budget spent")                                                     \
  X(CAUSE_NO_WINDOW, ALL_WINDOWS, "no eligible window")                                            \
  X(CAUSE_NO_HUGE_PAGE, ALL_WINDOWS, "no huge page")                                               \
  X(CAUSE_CANNOT_MAP, ALL_WINDOWS, "cannot map")                                                   \
  X(CAUSE_VARIABLE_LOST, ALL_WINDOWS, "environment overwritten")                                   \
  X(CAUSE_UNLOADED, ALL_WINDOWS, "a library was closed")

enum cause {
#define AS_CONSTANT(constant, reach, text) constant,
  FOR_EACH_CAUSE(AS_CONSTANT)
#undef AS_CONSTANT
};

static inline enum cause_reach reach_of(enum cause cause) {
#define AS_ROW(constant, reach, text) reach,
  static const uint8_t reaches[] = {FOR_EACH_CAUSE(AS_ROW)};
#undef AS_ROW
  return reaches[cause];
}

static inline const char *cause_text(enum cause cause) {
#define AS_STRING(constant, reach, text) text "\0"
  return nth_string(FOR_EACH_CAUSE(AS_STRING), cause);
#undef AS_STRING
}

// What came of a step.
struct outcome {
  enum cause cause;
  int error; // of the system call that failed, if one did
};

#define SUCCESS ((struct outcome){CAUSE_NONE, 0})

static inline struct outcome failure(enum cause cause) {
  return (struct outcome){cause, 0};
}

// Success if ERROR is 0.
static inline struct outcome blame(enum cause cause, int error) {
  return (struct outcome){error ? cause : CAUSE_NONE, error};
}

static inline bool failed(struct outcome outcome) {
  return outcome.cause != CAUSE_NONE;
}

#endif
