// SPDX-License-Identifier: 0BSD
#ifndef HUGEALIGN_JOB_H
#define HUGEALIGN_JOB_H

// What the parts of the stub share while they treat one object.

#include "../plan/options.h"
#include "../plan/windows.h"
#include "maps.h"

// A step that fails returns one of these, plus the negated error number if there is one. Causes
// from CAUSE_DISABLED down would repeat for the next window, so they end a method's turn.
enum cause {
  CAUSE_UNIT = 256,
  CAUSE_FILE_LAYOUT = -1 * CAUSE_UNIT,
  CAUSE_MODIFIED = -2 * CAUSE_UNIT,
  CAUSE_FOREIGN = -3 * CAUSE_UNIT,
  CAUSE_NOT_FROM_FILE = -4 * CAUSE_UNIT,
  CAUSE_UNOPENABLE = -5 * CAUSE_UNIT,
  CAUSE_NO_PROC = -6 * CAUSE_UNIT,
  CAUSE_DISABLED = -7 * CAUSE_UNIT,
  CAUSE_BUDGET = -8 * CAUSE_UNIT,
  CAUSE_NO_WINDOW = -9 * CAUSE_UNIT,
  CAUSE_NO_HUGE_PAGE = -10 * CAUSE_UNIT,
  CAUSE_MAPPING = -11 * CAUSE_UNIT,
};

static inline long cause_of(long failure) {
  return failure / CAUSE_UNIT * CAUSE_UNIT;
}
static inline uint64_t error_of(long failure) {
  return (uint64_t)-failure % CAUSE_UNIT;
}

// The first thing that went wrong for a method.
struct setback {
  long failure;
  uint64_t window;
};

// An object, what is to be done to it, and what came of that.
struct task {
  struct image image;
  struct options options;
  const char *name;
  uint64_t thp_size;
  bool thp_allowed;

  bool complete; // by the kernel's answers, every eligible window is huge
  uint64_t elapsed_ns;
  struct setback setbacks[METHOD_COUNT];
};

static inline uint64_t page_size_for(const struct task *task, enum method method) {
  uint64_t size = task->options.hugetlb_size;
  return method == METHOD_HUGETLB && size ? size : task->thp_size;
}

static inline bool has_option(const struct task *task, unsigned flags) {
  return task->options.flags & flags;
}

// Descriptors are opened on first use, and hold a negated error number if that failed.
#define NOT_OPENED (-CAUSE_UNIT)

// The state of a task in progress.
struct job {
  struct image image; // with the window size of the method at work
  struct window window;
  int pagemap_fd, file_fd, memfd;
  int code_prot;
  bool flushed;          // the file's dirty pages have been written
  bool can_refault;      // evicting the file's pages may bring huge ones
  struct mapping source; // the last mapping that was seen to hold the object's code
  char path[MAPS_LINE_SIZE];
};

static inline struct range job_range(const struct job *job) {
  return window_range(&job->image, &job->window);
}

static inline struct range window_at(const struct job *job, uint64_t start) {
  return range_at(start, job->image.window_size);
}

#endif
