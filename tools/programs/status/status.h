// SPDX-License-Identifier: MIT
#ifndef HUGEALIGN_STATUS_STATUS_H
#define HUGEALIGN_STATUS_STATUS_H

#include "lib/elf/facts.h"
#include "lib/proc/process.h"

#include <jansson.h>

struct window_state {
  struct window window;
  enum answer huge;
  enum method method;  // of the huge mapping
  uint64_t huge_bytes; // of code
  const char *reason;  // why it is small; null if it is huge
};

// A program or library in a process.
struct object {
  const char *path;
  const struct mapping *origin; // one of its mappings, which tells the file
  struct range second_mapping;  // code of the same file that the program has mapped itself
  bool is_program, is_staged, has_moved_headers;
  bool has_headers; // else the file could not be read, and IMAGE has only its executable mappings
  struct stub stub;
  struct image image; // owns its phdrs

  struct window_state *windows;
  size_t window_count;
  uint64_t code_bytes, counted_bytes; // with and without stray windows
  uint64_t huge_bytes, by_method[METHOD_COUNT];
  uint64_t untouched_bytes; // not mapped yet, and by all signs huge once it is
};

struct survey {
  struct process process;
  struct object *objects;
  size_t object_count;
};

void find_objects(struct survey *survey);

// Under the option "hot", leaves only the windows of the hot range in each object.
void heed_hot_ranges(struct survey *survey);

void measure_object(const struct process *process, struct object *object);
void explain_small_windows(struct survey *survey);
void free_objects(struct survey *survey);

// Too small to hold a window, and not huge all the same.
bool is_tiny(const struct object *object);

// The sums over the objects that match GLOB and are not tiny.
struct object total_of(const struct survey *survey, const char *glob);

const char *command_of(int pid);

// These leave out objects that GLOB, if any, does not match.
void print_survey(const struct survey *survey, const char *glob);
json_t *survey_as_json(const struct survey *survey, const char *glob);
void collect_metrics(const struct survey *survey, const char *glob);
void print_metrics(void);
bool object_matches(const struct object *object, const char *glob);

#endif
