// SPDX-License-Identifier: 0BSD
#ifndef HUGEALIGN_HEAP_OBSTACLE_H
#define HUGEALIGN_HEAP_OBSTACLE_H

// Why the options of needs_heap_code() can do nothing in a file. The stub and the gates share this.

#include "windows.h"

enum heap_obstacle { HEAP_WORKS, HEAP_NO_DYNAMIC_PROGRAM, HEAP_NOT_LINKED };

// The heap's code redirects calls that go through the dynamic loader's tables, for a whole process.
// A static program has no such calls, and a library does not own its process.
static inline enum heap_obstacle heap_obstacle_in(const struct image *image, bool is_program,
                                                  bool is_linked) {
  for (size_t i = 0; is_program && i < image->phdr_count; i++)
    if (image->phdrs[i].p_type == PT_INTERP)
      return is_linked ? HEAP_WORKS : HEAP_NOT_LINKED;
  return HEAP_NO_DYNAMIC_PROGRAM;
}

#define LOST_HEAP_TEXT                                                                             \
  "the code for heap, shared and pack is not linked in. Use hugealign-run --heap"
#define IDLE_HEAP_TEXT                                                                             \
  "heap, shared and pack do nothing in a library or a static link. Use hugealign-run --heap"

static inline const char *heap_obstacle_text(enum heap_obstacle obstacle) {
  return obstacle == HEAP_NOT_LINKED ? LOST_HEAP_TEXT : IDLE_HEAP_TEXT;
}

#endif
