// SPDX-License-Identifier: MIT
//
// What a process was asked to do with its heap and shared memory.

#include "lib/base/text.h"
#include "lib/proc/pids.h"
#include "lib/proc/system.h"
#include "runtime/data/settings.h"
#include "status.h"

#include <fcntl.h>
#include <libgen.h>
#include <unistd.h>

// For parse_data_settings(). The runtime's own is in a file that makes raw system calls.
void copy_string(char *to, size_t size, const char *from) {
  snprintf(to, size, "%s", from);
}

// The path is in another user's hands, who could put a pipe or an endless file there.
static const char *read_small_file(const char *path) {
  char text[4096] = "";
  struct stat status;
  bool is_file = stat(path, &status) == 0 && S_ISREG(status.st_mode);
  int fd = is_file ? open(path, O_RDONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC) : -1;
  if (fd < 0)
    return "";
  ssize_t size = read(fd, text, sizeof text - 1);
  close(fd);
  return size > 0 ? copy_text(text) : "";
}

static struct data_settings settings_of(int pid, const struct object *library) {
  const char *words = variable_of(pid, DATA_VARIABLE);
  if (!words)
    words = read_small_file(format("/proc/%d/root%s/" DATA_SETTINGS_FILE, pid,
                                   dirname(copy_text(plain_path(library)))));
  struct data_settings settings = DEFAULT_DATA_SETTINGS;
  parse_data_settings(&settings, words);
  return settings;
}

static bool is_linked_with_heap(int pid, const struct object *program) {
  struct options options = options_from(program->stub.options);
  bool built_in = options.heap;
  parse_options(&options, variable_of(pid, "HUGEALIGN"), NULL);
  return built_in && options.heap && !options.off;
}

static struct data_request request_of(const struct inspection *inspection) {
  int pid = inspection->process.pid;
  struct data_request request = {0};
  const struct object *library = find_object(inspection, DATA_LIBRARY);
  if (library) {
    struct data_settings settings = settings_of(pid, library);
    request.asked[DATA_HEAP] = settings.heap;
    request.asked[DATA_SHARED] = settings.shared;
  }
  const struct object *program = program_of(inspection);
  if (program) {
    request.asked[DATA_HEAP] |= is_linked_with_heap(pid, program);
    request.is_static = program->is_static;
  }
  return request;
}

void explain_data(struct inspection *inspection) {
  inspection->data_request = request_of(inspection);
  for (int kind = 0; kind < DATA_KIND_COUNT; kind++)
    inspection->data[kind] =
        account_for_data(&inspection->process, kind, &inspection->data_request, COUNT_IN_FULL);
}
