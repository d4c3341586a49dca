// SPDX-License-Identifier: MIT
#ifndef HUGEALIGN_BENCH_OUTPUT_H
#define HUGEALIGN_BENCH_OUTPUT_H

// What a run writes. It may write gigabytes, so only the end is kept, and what --metric finds.

#include "runtime/plan/basics.h"
#include <regex.h>

// --metric: finding a load's own figure in its output.
struct metric {
  const char *pattern; // as it was typed; null to judge by the clock
  regex_t regex;
  int lower_is_better; // set by getopt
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

// The keeper fills it in, in memory that it shares with us.
struct output {
  char ring[2000];
  uint64_t size; // of all that was written
  struct reading reading;
};

// The reading end of a run's stdout or stderr, which must not block.
struct stream {
  int fd;                      // negative once it has ended
  const struct metric *metric; // may be null
  char line[4096];             // a longer one is read in pieces
  size_t line_length;
};

// Takes in what is waiting. AT_THE_END, a last line needs no newline.
void drain(struct stream *stream, struct output *output, bool at_the_end);

// "WHO wrote:" and its last lines, indented and printable. Empty if there are none.
const char *last_words(const char *who, const struct output *output);

#endif
