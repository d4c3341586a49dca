// SPDX-License-Identifier: MIT
#ifndef HUGEALIGN_ORDER_H
#define HUGEALIGN_ORDER_H

// recording.c turns recordings into a profile. list.c writes a list from it, and compare.c holds it
// against a list that exists. report.c prints the outcome.

#include "lib/cli/order_list.h"
#include "lib/elf/functions.h"
#include "lib/rewrite/patch.h"

struct other_file {
  uint64_t samples;
  char path[];
};

// A program or library, and where recordings have found it running.
struct profile {
  const char *path;
  struct elf_file file;
  struct patch realigned; // as hugealign-run --tmpfs would stage it; its draft may be empty
  struct functions functions;
  uint64_t *samples_in; // by the index of a function's first name; 0 for the stub's
  uint64_t samples;
  uint64_t listable_samples; // less those in the stub, and outside any function, as in the PLT
  struct other_file **other_files; // the one with the most samples first
  size_t other_file_count;
  uint64_t other_samples;
};

// Exits with a message unless each recording is whole, and of this very build.
void read_recordings(struct profile *profile, char *const *paths, size_t count);

// Replaces the file at PATH, or exits with a message and leaves it as it is.
void write_list(const char *path, const struct profile *profile);

struct missing_function {
  const char *name;
  uint64_t samples;
};

struct comparison {
  uint64_t covered_samples;
  struct missing_function *missing; // the hottest first
  size_t missing_count;
};

struct comparison compare_with_list(const struct profile *profile,
                                    const struct order_entries *list);

// COMPARISON is null if the list at PATH has just been written.
void print_report(const struct profile *profile, const char *path,
                  const struct comparison *comparison);
void print_json_report(const struct profile *profile, const struct comparison *comparison);

#endif
