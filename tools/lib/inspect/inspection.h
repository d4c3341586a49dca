// SPDX-License-Identifier: MIT
#ifndef HUGEALIGN_INSPECT_INSPECTION_H
#define HUGEALIGN_INSPECT_INSPECTION_H

// What of a running process is on huge pages, and why the rest is not. hugealign-status and
// hugealign-service check both report this.

#include "lib/elf/facts.h"
#include "lib/proc/collapsible.h"
#include "lib/proc/enabled.h"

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
  struct image image;

  struct window_state *windows;
  size_t window_count;
  uint64_t code_bytes, counted_bytes; // with and without stray windows
  uint64_t huge_bytes, by_method[METHOD_COUNT];
  uint64_t untouched_bytes; // not mapped yet, and by all signs huge once it is
  bool is_asked_for;        // by a stub or a launcher, to be huge
  uint64_t missing_bytes;   // asked for, could be huge, and is not
};

// What is known of a process beyond its mappings.
struct data_request {
  bool asked[MEMORY_COUNT]; // our code is in the process, and was told to make this kind huge
  bool is_static;           // so no library can be preloaded
};

// How much of a process's heap or shared memory is huge, and why the rest is not.
struct data_account {
  struct data_use use;
  uint64_t small[CAUSE_COUNT]; // adds up to what of USE is not huge
  uint64_t dense;              // what of that hugealign-collapse would take
};

struct data_accounts {
  struct data_account in_full;
  // A page that N processes map counts 1/N in each, so that their accounts add up. The kernel gives
  // no such share for shared hugetlb pages, which are left out.
  struct data_account proportional;
};

struct data_accounts account_for_data(const struct process *process, enum memory kind,
                                      const struct data_request *request);

// A process that uses less of this kind has nothing to gain.
uint64_t least_worthwhile(enum memory kind);

// What could be huge and is not. It is 0 for a healthy process, however small. FROM_OUTSIDE says
// that hugealign-collapse is expected to act on the process.
uint64_t missing_data_bytes(const struct data_account *account, enum memory kind,
                            bool from_outside);

enum cause_kind main_data_cause(const struct data_account *account);
struct cause explain_data(enum cause_kind cause, enum memory kind,
                          const struct data_request *request);

// By mmap, by shmget, or as a nameless file on the tmpfs of the launcher or of a service.
bool is_anonymous_shared(const struct mapping *m);
bool is_shared_hugetlb(const struct mapping *m);

const char *data_kind_text(enum memory kind); // "heap" or "shared memory"

struct inspection {
  struct process process;
  struct object *objects;
  size_t object_count;
  struct data_request data_request;
  struct data_accounts data[MEMORY_COUNT]; // but for code
};

// Returns null, or why the process cannot be read. close_process() must follow. The rest
// belongs to the innermost scope.
const char *inspect_process(int pid, struct inspection *inspection);

// The steps of inspect_process().
void find_objects(struct inspection *inspection);
void examine_code(struct inspection *inspection);
void measure_object(const struct process *process, struct object *object);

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

struct amounts {
  uint64_t bytes, huge;
  uint64_t missing; // expected to be huge, and not
};

struct process_counts {
  uint64_t read, unreadable;
};

// The sums for a service or container, in which what its processes share counts once.
struct unit {
  const char *name;
  bool is_enabled; // by hugealign-service
  struct process_counts processes;
  struct amounts amounts[MEMORY_COUNT];
  struct counted_file *files;
  size_t file_count;
};

struct units {
  struct unit *list; // sorted by name
  size_t count;
};

// Adds it if it is new. The pointer holds until the next one is added.
struct unit *unit_named(struct units *units, const char *name);

// So that those which are stopped are listed too.
void add_enabled_units(struct units *units);

// Of the code, only the objects that GLOB, if any, matches.
void add_to_unit(struct unit *unit, const struct inspection *inspection, const char *glob);

// The code of OBJECT that was expected on huge pages and is not.
uint64_t missing_code_bytes(const struct object *object, const struct enabled *enabled);

#endif
