// SPDX-License-Identifier: MIT
#ifndef HUGEALIGN_BENCH_METRIC_H
#define HUGEALIGN_BENCH_METRIC_H

// --metric: finding a load's own figure in its output.

#include <regex.h>
#include <stdbool.h>
#include <stddef.h>

struct metric {
  const char *pattern; // as it was typed; null to judge by the clock
  regex_t regex;
  bool lower_is_better;
};

// What a run's output has held so far.
struct reading {
  size_t matches;
  size_t numbers; // in the last match; only one makes a figure
  double figure;
};

// Exits with a message if PATTERN is no regular expression.
void compile_metric(struct metric *metric, const char *pattern);

void read_line(const struct metric *metric, const char *line, struct reading *reading);

// Why READING gives no figure, or null.
const char *fault_of_reading(const struct metric *metric, const struct reading *reading);

#endif
