// SPDX-License-Identifier: 0BSD
#ifndef HUGEALIGN_READER_H
#define HUGEALIGN_READER_H

#include "../plan/basics.h"

// A file of /proc or /sys, read a record at a time. The buffer is small because the kernel only
// generates what is asked for, and most readers stop early.
struct reader {
  int fd;
  bool failed; // the file could not be opened, or a read failed
  unsigned at, end;
  char buffer[1024];
};

INTERNAL void open_reader(struct reader *reader, const char *path);
INTERNAL void close_reader(struct reader *reader);

// Reads up to the next TERMINATOR, and keeps what fits in RECORD. False at the end.
INTERNAL bool read_record(struct reader *reader, char terminator, char *record, size_t size);

#endif
