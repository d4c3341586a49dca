// SPDX-License-Identifier: MIT
#ifndef HUGEALIGN_ORDER_H
#define HUGEALIGN_ORDER_H

// recording.c turns recordings into a profile. list.c writes a list from it, and compare.c holds it
// against a list that exists. report.c prints the outcome.

#include "lib/cli/order_list.h"
#include "lib/elf/functions.h"
#include "lib/rewrite/patch.h"

// The samples in a function or in a file.
struct tally {
  uint64_t samples;
  const char *name;
};

struct ranking {
  struct tally **list;
  size_t count;
  uint64_t samples; // of all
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
  struct ranking other_files;
  void *other_file_tree; // the same by path, for tsearch()
};

// WORDS start with "perf SUBCOMMAND -i RECORDING". Gives each line of the output to TAKE as it
// comes, since there is one for every sample. Exits with a message if perf fails.
void run_perf(const char *const *words, void (*take)(void *context, char *line), void *context);

// What perf does not say about a recording. It takes one that is cut off for an empty one, and for
// one without build ids it reports those of today's files.
struct perf_data {
  bool has_build_ids;
  struct timespec written;
};

// Exits with a message if the recording is cut off or damaged. Leaves an unknown format to perf.
struct perf_data inspect_perf_data(const char *path);

struct recorded_file {
  const char *path;
  bool has_recorded_id; // otherwise it is ours only by its name, or by what is at that path today
};

// Which files of a recording are the build that we were given.
struct recorded_build {
  const struct profile *profile;
  const char *recording;
  struct perf_data data;
  struct recorded_file *files; // the caller frees it
  size_t count;
  const char *other_build; // perf's line for a file that has only our name
};

// Exits with a message if there is none.
struct recorded_build find_recorded_build(const struct profile *profile, const char *recording);

// Null if PATH is another file.
const struct recorded_file *our_file_at(const struct recorded_build *build, const char *path);

// Exits with a message if PATH, one of ours, has changed since the recording mapped it. IDENTITY is
// what perf prints behind the mapping's offset.
void confirm_mapping(const struct recorded_build *build, const char *path, const char *identity);

// Exits with a message unless the recording is whole, and of this very build.
void read_recording(struct profile *profile, const char *path);

// Whether gcc compiled most units of FILE without -ffunction-sections. False where that is unknown.
bool lacks_function_sections(const struct elf_file *file);

// Replaces the file at PATH, or exits with a message and leaves it as it is.
void write_list(const char *path, const struct profile *profile);

// The hot functions that LIST lacks.
struct ranking missing_from(const struct profile *profile, const struct order_entries *list);

// MISSING is null if the list at PATH has just been written.
void print_report(const struct profile *profile, const char *path, const struct ranking *missing,
                  bool json);

#endif
