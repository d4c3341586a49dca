// SPDX-License-Identifier: MIT
#ifndef HUGEALIGN_BASE_MEMORY_H
#define HUGEALIGN_BASE_MEMORY_H

// Allocation that exits when memory runs out.

#include "runtime/plan/basics.h"

// Under which name, and with which status, this process gives up.
extern struct trouble_style {
  const char *program_name;
  int exit_status;
} trouble_style;

// Exits if POINTER, the result of an allocation, is null.
void *allocated(void *pointer);

// Returns ARRAY with room for COUNT + 1 elements, the last one zeroed.
void *with_one_more(void *array, size_t count, size_t element_size);

#define APPEND(array, count, ...)                                                                  \
  ((array) = with_one_more(array, count, sizeof *(array)), (array)[(count)++] = (__VA_ARGS__))

// A copy of BYTES, followed by SPARE zeros.
void *duplicate(const void *bytes, size_t size, size_t spare);

#endif
