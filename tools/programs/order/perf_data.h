// SPDX-License-Identifier: MIT
#ifndef HUGEALIGN_ORDER_PERF_DATA_H
#define HUGEALIGN_ORDER_PERF_DATA_H

// What perf does not say about a recording. It takes one that is cut off for an empty one, and for
// one without build ids it reports those of today's files.

#include <stdbool.h>
#include <time.h>

struct perf_data {
  bool has_build_ids;
  struct timespec written;
};

// Exits with a message if the recording is cut off or damaged. Leaves an unknown format to perf.
struct perf_data inspect_perf_data(const char *path);

#endif
