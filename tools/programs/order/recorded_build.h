// SPDX-License-Identifier: MIT
#ifndef HUGEALIGN_ORDER_RECORDED_BUILD_H
#define HUGEALIGN_ORDER_RECORDED_BUILD_H

// Which files of a recording are the build that we were given.

#include "order.h"
#include "perf_data.h"

struct recorded_file {
  const char *path;
  bool has_recorded_id; // otherwise it is ours only by its name, or by what is at that path today
};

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

bool is_our_path(const struct recorded_build *build, const char *path);

// Exits with a message if PATH, one of ours, has changed since the recording mapped it. IDENTITY is
// what perf prints behind the mapping's offset.
void confirm_mapping(const struct recorded_build *build, const char *path, const char *identity);

#endif
