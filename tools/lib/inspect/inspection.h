// SPDX-License-Identifier: MIT
#ifndef HUGEALIGN_INSPECT_INSPECTION_H
#define HUGEALIGN_INSPECT_INSPECTION_H

// What of a running process is on huge pages, and why the rest is not. hugealign-status and
// hugealign-service check both report this.

#include "data_account.h"
#include "lib/elf/facts.h"

// What the kernel appends to the name of a mapped file once that is deleted.
#define DELETED " (deleted)"

struct window_state {
  struct window window;
  enum answer huge;
  enum method method;    // of the huge mapping
  uint64_t huge_bytes;   // of code
  enum cause_kind cause; // why it is small
};

// A program or library in a process.
struct object {
  const char *path;
  const struct mapping *origin; // one of its mappings, which tells the file
  struct range second_mapping;  // code of the same file that the program has mapped itself
  bool is_program, is_staged, has_moved_headers;
  bool is_static;   // a program that no loader starts
  bool has_headers; // else the file could not be read, and IMAGE has only its executable mappings
  struct stub stub;
  struct image image; // owns its phdrs

  struct window_state *windows;
  size_t window_count;
  uint64_t code_bytes, counted_bytes; // with and without stray windows
  uint64_t huge_bytes, by_method[METHOD_COUNT];
  uint64_t untouched_bytes; // not mapped yet, and by all signs huge once it is
  bool is_asked_for;        // by a stub or a launcher, to be huge
  uint64_t missing_bytes;   // asked for, could be huge, and is not
};

struct inspection {
  struct process process;
  struct object *objects;
  size_t object_count;
  struct data_request data_request;
  struct data_accounts data[MEMORY_COUNT]; // but for code
};

// Returns null, or why the process cannot be read. free_inspection() must follow.
const char *inspect_process(int pid, struct inspection *inspection);
void free_inspection(struct inspection *inspection);

// The steps of inspect_process().
void find_objects(struct inspection *inspection);

// Under the option "hot", leaves only the windows of the hot range in each object.
void heed_hot_ranges(struct inspection *inspection);

void measure_object(const struct process *process, struct object *object);
void explain_small_windows(struct inspection *inspection);
void free_objects(struct inspection *inspection);

struct cause explain_window(const struct object *object, const struct window_state *state);

// Too small to hold a window, and not huge all the same.
bool is_tiny(const struct object *object);

struct code_total {
  uint64_t code_bytes, counted_bytes, huge_bytes, untouched_bytes;
};

// The sums over the objects that match GLOB and are not tiny.
struct code_total total_of(const struct inspection *inspection, const char *glob);

// Without the kernel's mark for a deleted file.
const char *plain_path(const struct object *object);
const struct object *find_object(const struct inspection *inspection, const char *glob);
const struct object *program_of(const struct inspection *inspection);

// A null GLOB matches all.
bool object_matches(const struct object *object, const char *glob);

#endif
