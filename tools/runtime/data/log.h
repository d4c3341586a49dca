// SPDX-License-Identifier: 0BSD
#ifndef HUGEALIGN_DATA_LOG_H
#define HUGEALIGN_DATA_LOG_H

#include "process.h"

#define FOR_EACH_SHARED_OUTCOME(X)                                                                 \
  X(SHARED_AS_TOUCHED, "huge pages are asked for as it is touched")                                \
  X(SHARED_AT_ONCE, "committed at once")                                                           \
  X(SHARED_OVER_BUDGET, "committed in part, until the budget was spent")                           \
  X(SHARED_NO_HUGE_PAGE, "committed in part, until the kernel gave no huge page")                  \
  X(SHARED_OVER_ALLOWANCE, "left small, since it could take over half of the memory to spare")     \
  X(SHARED_RESERVATION, "left small, since it is a reservation, a stack, or not just writable")    \
  X(SHARED_UNALIGNED, "left small, since its address is not aligned to a huge page")               \
  X(SHARED_TMPFS_LOST, "left small, since no file could be made on the tmpfs")                     \
  X(SHARED_FORBIDDEN, "left small, since the program has turned huge pages off")

enum shared_outcome {
#define AS_CONSTANT(constant, message) constant,
  FOR_EACH_SHARED_OUTCOME(AS_CONSTANT)
#undef AS_CONSTANT
};

// All of these do nothing without the word "log".
INTERNAL void start_log(void);
INTERNAL void log_line(const char *message);
INTERNAL void log_shared(uint64_t size, enum shared_outcome outcome);
INTERNAL void log_at_exit(void);

// To be called before memory goes back to the system.
INTERNAL void sample_for_log(void);

#endif
