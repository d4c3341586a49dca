// SPDX-License-Identifier: MIT

#include "output.h"
#include "lib/base/text.h"
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

// Progress bars rewrite their line with a carriage return.
static bool ends_a_line(char c) {
  return c == '\n' || c == '\r' || c == '\0';
}

static void end_line(struct stream *stream, struct output *output) {
  stream->line[stream->line_length] = '\0';
  if (stream->line_length)
    read_line(stream->metric, stream->line, &output->reading);
  stream->line_length = 0;
}

static void take_in(struct stream *stream, struct output *output, const char *bytes, size_t size) {
  for (size_t i = size - min_u64(size, sizeof output->ring); i < size; i++)
    output->ring[(output->size + i) % sizeof output->ring] = bytes[i];
  output->size += size;
  for (size_t i = 0; stream->metric && i < size; i++) {
    if (!ends_a_line(bytes[i]))
      stream->line[stream->line_length++] = bytes[i];
    if (ends_a_line(bytes[i]) || stream->line_length == sizeof stream->line - 1)
      end_line(stream, output);
  }
}

// It stops at what was waiting when it began, since a daemon may write on for ever.
void drain(struct stream *stream, struct output *output, bool at_the_end) {
  int waiting = 0;
  ioctl(stream->fd, FIONREAD, &waiting);
  char bytes[1 << 16];
  ssize_t size;
  do {
    size = read(stream->fd, bytes, sizeof bytes);
    if (size > 0)
      take_in(stream, output, bytes, size);
    waiting -= (int)size;
  } while (size > 0 && waiting > 0);
  if (size == 0) {
    close(stream->fd);
    stream->fd = -1;
  }
  if (at_the_end)
    end_line(stream, output);
}

const char *last_words(const char *who, const struct output *output) {
  char tail[sizeof output->ring + 1] = "", *rest = tail;
  uint64_t end = output->size, start = end - min_u64(end, sizeof output->ring);
  for (uint64_t at = start; at < end; at++) {
    char c = output->ring[at % sizeof output->ring];
    tail[at - start] = ends_a_line(c) ? '\n' : c == '\t' ? ' ' : c;
  }
  const char *lines = "";
  for (const char *line; (line = strsep(&rest, "\n"));)
    if (line[strspn(line, " ")])
      lines = format("%s  %s\n", lines, printable(line));
  return *lines ? format("%s wrote:\n%s", who, lines) : "";
}
