// SPDX-License-Identifier: 0BSD
#ifndef HUGEALIGN_ENVIRONMENT_H
#define HUGEALIGN_ENVIRONMENT_H

#include "../plan/basics.h"

// What the user set HUGEALIGN to.
struct variable {
  const char *value; // null if it is not set, or lost
  bool lost;         // the process has overwritten the environment that it was started with
};

// What the kernel put on the stack of the first thread.
struct initial_stack {
  char *const *environment;
  const uint64_t *auxv;
};

INTERNAL struct initial_stack find_initial_stack(uint64_t argc, char *const *argv);

// The value for TAG in an auxiliary vector or a dynamic table, or ABSENT.
INTERNAL uint64_t tagged_value(const uint64_t *pairs, uint64_t tag, uint64_t absent);

// The value in ENVIRONMENT, which may be null, or null.
INTERNAL const char *variable_in(char *const *environment);

// The variable as the process was started with it. Makes no system call.
INTERNAL struct variable initial_variable(struct initial_stack stack);

// The same from /proc, for where nothing leads to the initial stack. The value is in BUFFER.
INTERNAL struct variable initial_variable_from_proc(char *buffer, size_t size);

#endif
