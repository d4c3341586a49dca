// SPDX-License-Identifier: MIT

#include "memory.h"

#include "trouble.h"

#include <stdlib.h>
#include <string.h>

void *allocated(void *pointer) {
  if (!pointer)
    die_of_no_memory();
  return pointer;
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
