// SPDX-License-Identifier: 0BSD

#include "sys.h"

// A file of /proc or /sys, read a record at a time. The buffer is small because the kernel only
// generates what is asked for, and most readers stop early.
struct reader {
  int fd;
  bool failed; // the file could not be opened, or a read failed
  unsigned at, end;
  char buffer[1024];
};

INTERNAL void open_reader(struct reader *reader, const char *path) {
  reader->fd = sys_open(path).fd;
  reader->failed = reader->fd == NO_FILE;
  reader->at = reader->end = 0;
}

INTERNAL void close_reader(struct reader *reader) {
  sys_close(reader->fd);
}

static bool refill(struct reader *reader) {
  if (reader->failed)
    return false;
  struct sys_result count =
      sys_call(SYS_read, reader->fd, (uintptr_t)reader->buffer, sizeof reader->buffer, 0);
  reader->failed = count.error;
  reader->at = 0;
  reader->end = count.value;
  return count.value > 0;
}

// Reads up to the next TERMINATOR, and keeps what fits in RECORD. False at the end.
INTERNAL bool read_record(struct reader *reader, char terminator, char *record, size_t size) {
  char *last = record + size - 1;
  while (reader->at < reader->end || refill(reader)) {
    // NOLINTNEXTLINE(clang-analyzer-core.uninitialized.Assign): the system call filled it
    char c = reader->buffer[reader->at++];
    if (c == terminator) {
      *record = '\0';
      return true;
    }
    if (record < last)
      *record++ = c;
  }
  return false;
}
