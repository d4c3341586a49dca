// SPDX-License-Identifier: MIT

#include "scope.h"

#include "memory.h"

#include <stdlib.h>

static void **allocations;
static size_t allocation_count;

struct scope open_scope(void) {
  return (struct scope){allocation_count};
}

void close_scope(struct scope scope) {
  while (allocation_count > scope.older_allocations)
    free(allocations[--allocation_count]);
}

void *scoped(void *allocation) {
  return APPEND(allocations, allocation_count, allocated(allocation));
}
