// SPDX-License-Identifier: 0BSD
#ifndef HUGEALIGN_TREATMENT_H
#define HUGEALIGN_TREATMENT_H

// An object, and what the parts of the stub share while they work on it. All lives on the stack.

#include "../include/hugealign.h"
#include "../plan/heap_obstacle.h"
#include "../plan/options.h"
#include "../system/sys.h"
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

// What is learnt once about the process, however many objects are treated.
struct process_facts {
  enum answer thp_never;     // by the administrator's setting
  enum answer thp_forbidden; // by PR_SET_THP_DISABLE
  struct maps *maps;         // a walk that stays open between objects; may be null
};

// Opened on first use: a warm start needs none.
struct lazy_file {
  bool tried;
  struct descriptor descriptor;
};

// A mapping within the object's addresses, as it was before we changed anything.
struct region {
  struct range range;
  uint64_t offset, inode;
  unsigned access;
  enum backing backing;
};

struct survey {
  struct range known; // REGIONS has every mapping that touches this
  unsigned count;
  struct region regions[16];
  struct mapping source; // one that holds the object's code; its inode is 0 until one is seen
  int code_prot;
  char path[MAPS_LINE_SIZE];
};

struct file_progress {
  bool collapse_failed;      // so the next windows are tried one by one
  bool advised;              // the code has MADV_HUGEPAGE
  bool flushed;              // the file's dirty pages have been written
  bool remapped;             // a window has a new mapping of the file
  enum answer refault_helps; // evicting small pages brings huge ones
  struct range extent;       // around the windows that it made huge
};

struct treatment {
  const struct object *object;
  struct process_facts *process;
  struct image image;      // with the window size of the method at work
  struct window window;    // the current one
  struct range known_huge; // the latest run of windows that were made huge
  uint64_t copied_bytes;   // of code
  struct lazy_file pagemap, source_file, memfd;
  struct survey survey;
  struct file_progress file;
};

static inline struct range window_at(const struct treatment *t, uint64_t start) {
  return range_at(start, t->image.window_size);
}

static inline struct range current_window(const struct treatment *t) {
  return window_at(t, t->window.start);
}

#endif
