// SPDX-License-Identifier: MIT
//
// Reading a recording: its structure here, and its contents through perf.
//
// A recording has a header, the records, a table of where its features are, and the features. One
// that went through a pipe has the first two fields of the header, and records up to its end. The
// kernel's tools/perf/Documentation/perf.data-file-format.txt has the rest.

#include "lib/base/memory.h"
#include "lib/base/text.h"
#include "lib/cli/program.h"
#include "order.h"
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <linux/perf_event.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

struct extent {
  uint64_t offset, size;
};

struct header {
  char magic[8];
  uint64_t size, attribute_size;
  struct extent attributes, records, event_types;
  uint64_t features[4];
};

#define PIPE_HEADER_SIZE offsetof(struct header, attribute_size)
#define FEATURE_BUILD_IDS 2

// Data follows these, which their size leaves out.
enum { RECORD_TRACING_DATA = 66, RECORD_AUXTRACE = 71 };

struct input {
  const char *path;
  FILE *file;
  uint64_t size;
};

static _Noreturn void die_of_cut(const struct input *input) {
  die("%s is cut off after %s. The disk may have been full, or a copy incomplete", input->path,
      size_text(input->size));
}

static void read_exactly(const struct input *input, void *to, size_t size) {
  if (fread(to, 1, size, input->file) != size)
    die_of_cut(input);
}

// Returns the bytes that it takes.
static uint64_t pass_record(const struct input *input, uint64_t offset) {
  static char body[UINT16_MAX];
  struct perf_event_header record;
  read_exactly(input, &record, sizeof record);
  if (record.size < sizeof record || record.type == 0 || record.type > UINT8_MAX)
    die("%s is damaged: there is no record at offset %" PRIu64, input->path, offset);
  read_exactly(input, body, record.size - sizeof record);
  if (record.type != RECORD_TRACING_DATA && record.type != RECORD_AUXTRACE)
    return record.size;

  uint32_t short_size;
  uint64_t size;
  memcpy(&short_size, body, sizeof short_size);
  memcpy(&size, body, sizeof size);
  size = record.type == RECORD_TRACING_DATA ? short_size : size;
  if (!fits_in(offset + record.size, size, input->size))
    die_of_cut(input);
  fseeko(input->file, (off_t)size, SEEK_CUR);
  return record.size + size;
}

static void check_records(const struct input *input, struct extent records) {
  if (!fits_in(records.offset, records.size, input->size))
    die_of_cut(input);
  fseeko(input->file, (off_t)records.offset, SEEK_SET);
  for (uint64_t at = records.offset; at < records.offset + records.size;)
    at += pass_record(input, at);
}

static void check_features(const struct input *input, const struct header *header) {
  for (size_t i = 0; i < COUNT_OF(header->features); i++) {
    for (int count = __builtin_popcountll(header->features[i]); count > 0; count--) {
      struct extent feature;
      read_exactly(input, &feature, sizeof feature);
      if (!fits_in(feature.offset, feature.size, input->size))
        die_of_cut(input);
    }
  }
}

// Returns whether it has build ids.
static bool check_contents(const struct input *input) {
  struct header header = {0};
  size_t size = fread(&header, 1, sizeof header, input->file);
  if (size == 0)
    die("%s is empty: perf record has written nothing", input->path);
  if (memcmp(header.magic, "PERFILE2", min_u64(size, sizeof header.magic)) != 0)
    return false;
  if (size < sizeof header)
    die_of_cut(input);
  if (header.size == PIPE_HEADER_SIZE) {
    check_records(input, (struct extent){header.size, input->size - header.size});
    return false;
  }
  if (header.records.size == 0)
    die("%s is cut off: perf record was killed, or still runs. End it with Ctrl-C or SIGTERM",
        input->path);
  check_records(input, header.records);
  check_features(input, &header);
  return header.features[0] >> FEATURE_BUILD_IDS & 1;
}

struct perf_data inspect_perf_data(const char *path) {
  struct stat status;
  // perf record --threads makes a directory.
  if (stat(path, &status) == 0 && S_ISDIR(status.st_mode))
    path = format("%s/data", path);
  if (stat(path, &status) == 0 && !S_ISREG(status.st_mode))
    die("%s is not a regular file. Save the recording first, since it is read twice", path);
  FILE *file = fopen(path, "re");
  if (!file)
    die("%s", failure_text("read", path));
  struct perf_data data = {check_contents(&(struct input){path, file, status.st_size}),
                           status.st_mtim};
  fclose(file);
  return data;
}

void run_perf(const char *const *words, void (*take)(void *context, char *line), void *context) {
  pid_t child;
  int ends[2];
  if (pipe2(ends, O_CLOEXEC) != 0)
    die("%s", failure_text("run", "perf"));
  signal(SIGCHLD, SIG_DFL); // if it is ignored, there is no status to wait for
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
  errno = posix_spawnp(&child, "perf", &actions, NULL, (char *const *)words, environ);
  if (errno)
    die("%s. It is in the package linux-perf, or perf", failure_text("run", "perf"));
  posix_spawn_file_actions_destroy(&actions);
  close(ends[1]);

  FILE *output = allocated(fdopen(ends[0], "r"));
  char *line = NULL;
  for (size_t size = 0; getline(&line, &size, output) > 0;) {
    line[strcspn(line, "\n")] = '\0';
    take(context, line);
  }
  free(line);
  fclose(output);
  int status = -1;
  waitpid(child, &status, 0);
  if (status != 0)
    die("%s: perf %s cannot read it", words[3], words[1]);
}
