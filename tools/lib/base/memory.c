// SPDX-License-Identifier: MIT

#include "memory.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct trouble_style trouble_style = {"hugealign", EXIT_FAILURE};

void *allocated(void *pointer) {
  if (pointer)
    return pointer;
  fprintf(stderr, "%s: out of memory\n", trouble_style.program_name);
  exit(trouble_style.exit_status);
}

void *with_one_more(void *array, size_t count, size_t element_size) {
  if (count == 0 || is_power_of_two(count))
    array = allocated(reallocarray(array, max_u64(2 * count, 1), element_size));
  memset((char *)array + count * element_size, 0, element_size);
  return array;
}

void *duplicate(const void *bytes, size_t size, size_t spare) {
  return memcpy(allocated(calloc(1, size + spare + 1)), bytes, size);
}
