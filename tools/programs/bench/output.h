// SPDX-License-Identifier: MIT
#ifndef HUGEALIGN_BENCH_OUTPUT_H
#define HUGEALIGN_BENCH_OUTPUT_H

// What a run writes. It may write gigabytes, so only the end is kept, and what --metric finds.

#include "metric.h"
#include <stdint.h>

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
