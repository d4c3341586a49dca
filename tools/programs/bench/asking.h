// SPDX-License-Identifier: MIT
#ifndef HUGEALIGN_BENCH_ASKING_H
#define HUGEALIGN_BENCH_ASKING_H

// The launcher's plan, as hugealign-run --dry-run gives it. The launcher makes it as the user of
// --user, which we could not do and stay root. Strings belong to the innermost scope.

#include "bench.h"

struct planned_file {
  const char *path;
  bool is_large;
  const char *hindrance; // why it would not be staged, or null
  double plain_bytes, widened_bytes;
};

struct launcher_plan {
  // Why each cannot be delivered at all, with the remedy. Null if it can.
  const char *against_staging, *against_heap, *against_shared;
  struct planned_file *files;
  size_t file_count;
};

// For the command, with widening, --heap, --shared, and --with each of FILES.
struct launcher_plan ask_launcher(const struct bench *bench, const struct file_list *files);

bool is_in_plan(const struct launcher_plan *plan, const char *path);

#endif
