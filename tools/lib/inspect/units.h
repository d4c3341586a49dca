// SPDX-License-Identifier: MIT
#ifndef HUGEALIGN_INSPECT_UNITS_H
#define HUGEALIGN_INSPECT_UNITS_H

// Sums for each service or container, in which what its processes share counts once.

#include "inspection.h"
#include "lib/proc/enabled.h"

struct amounts {
  uint64_t bytes, huge;
  uint64_t missing; // expected to be huge, and not
};

struct process_counts {
  uint64_t read, unreadable;
};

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
