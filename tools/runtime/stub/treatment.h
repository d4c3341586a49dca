// SPDX-License-Identifier: 0BSD
#ifndef HUGEALIGN_TREATMENT_H
#define HUGEALIGN_TREATMENT_H

// What the parts of the stub share while they work on one object. It lives on the stack.

#include "../include/hugealign.h"
#include "../system/sys.h"
#include "object.h"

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
