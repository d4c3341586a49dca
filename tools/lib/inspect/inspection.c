// SPDX-License-Identifier: MIT

#include "inspection.h"

#include "lib/base/text.h"
#include "lib/proc/cgroup.h"
#include "lib/proc/pids.h"
#include "lib/proc/system.h"
#include "runtime/data/settings.h"

#include <libgen.h>

#define MAX_SETTINGS_BYTES 4095

// A server that sets its process title has overwritten the variable. It then has the default.
static const char *words_of_library(int pid, const struct object *library) {
  const char *words = variable_of(pid, DATA_VARIABLE);
  if (!words)
    words = read_start_of(
        format("/proc/%d/root%s/" DATA_SETTINGS_FILE, pid, dirname(copy_text(plain_path(library)))),
        MAX_SETTINGS_BYTES);
  if (!words) // a service loads it through a link, and the mapping does not show that
    words = read_start_of(format(FOLDER_PREFIX "%s/" DATA_SETTINGS_FILE, unit_of_process(pid)),
                          MAX_SETTINGS_BYTES);
  return words ? words : "heap";
}

static struct data_request request_of(const struct inspection *inspection) {
  int pid = inspection->process.pid;
  const struct object *library = find_object(inspection, DATA_LIBRARY);
  const struct object *program = program_of(inspection);
  struct options built_in = options_from(program ? program->stub.options : NULL);
  struct options preloaded = options_from(library ? words_of_library(pid, library) : NULL);
  struct options allowed = {.heap = true, .shared = true};
  parse_options(&allowed, variable_of(pid, "HUGEALIGN"), NULL);
  struct data_request request = {.is_static = program && program->is_static};
  request.asked[MEMORY_HEAP] = allowed.heap && (preloaded.heap || (built_in.heap && !allowed.off));
  request.asked[MEMORY_SHARED] =
      allowed.shared && (preloaded.shared || (built_in.shared && !allowed.off));
  return request;
}

const char *inspect_process(int pid, struct inspection *inspection) {
  *inspection = (struct inspection){0};
  const char *error = open_process(pid, &inspection->process);
  if (error)
    return error;
  find_objects(inspection);
  examine_code(inspection);
  inspection->data_request = request_of(inspection);
  for (int kind = MEMORY_HEAP; kind < MEMORY_COUNT; kind++)
    inspection->data[kind] =
        account_for_data(&inspection->process, kind, &inspection->data_request);
  return NULL;
}
