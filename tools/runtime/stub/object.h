// SPDX-License-Identifier: 0BSD
#ifndef HUGEALIGN_OBJECT_H
#define HUGEALIGN_OBJECT_H

#include "../plan/heap_obstacle.h"
#include "../plan/linux.h"
#include "../plan/options.h"
#include "../plan/windows.h"
#include "outcome.h"

struct object;

// A step that would harm the process if the object were gone. Returns an error number, or 0.
typedef int short_step(void *argument);

// Takes STEP while OBJECT cannot be unloaded, and blames CAUSE for its error.
typedef struct outcome unload_guard(const struct object *object, short_step *step, void *argument,
                                    enum cause cause);

struct first_failure {
  struct outcome outcome;
  uint64_t window;
};

// A program or library in this process, what is to be done to it, and what came of that.
struct object {
  struct image image; // with the smallest window size of its methods
  const char *name;
  bool is_program;
  struct options options;
  bool variable_lost; // HUGEALIGN may have said "off" or "file", so nothing may be copied

  unload_guard *guard;   // null if no other thread can unload the object
  uint64_t unloads_seen; // the loader's count of unloads when the object was found

  enum heap_obstacle heap_obstacle; // only if the options ask for the heap
  bool complete;                    // by the kernel's answers, every eligible window is huge
  uint64_t elapsed_ns;
  struct first_failure failures[METHOD_COUNT];
};

static inline uint64_t page_size_for(const struct object *object, enum method method) {
  uint64_t size = object->options.hugetlb_size;
  return method == METHOD_HUGETLB && size ? size : thp_size_for(object->image.base_page);
}

OUT_OF_LINE INTERNAL struct outcome while_loaded(const struct object *object, short_step *step,
                                                 void *argument, enum cause cause) {
  return object->guard ? object->guard(object, step, argument, cause)
                       : blame(cause, step(argument));
}

#endif
