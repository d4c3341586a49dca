// SPDX-License-Identifier: MIT

#include "record.h"
#include "lib/base/text.h"
#include "lib/cli/program.h"
#include "runtime/plan/options.h"
#include <string.h>
#include <sys/stat.h>

bool find_record(const char *unit, struct enabled *enabled) {
  enum record_state state = read_enabled(unit, enabled);
  if (state == RECORD_OF_OTHER_VERSION)
    die("%s was enabled by another version of hugealign. Enable it again", unit);
  return state == RECORD_READ;
}

struct timespec record_time(const char *unit) {
  struct stat status = {0};
  if (stat(drop_in_path(unit), &status) != 0 && template_of(unit))
    stat(drop_in_path(template_of(unit)), &status);
  return status.st_ctim;
}

bool stages_code(const struct enabled *enabled) {
  return strcmp(enabled->code, "tmpfs") == 0;
}

// The loader's own mappings get the staged pages. All else takes code inside the process.
bool preloads_stub(const struct enabled *enabled) {
  if (!stages_code(enabled))
    return strcmp(enabled->code, "preload") == 0;
  struct options options = options_from(joined("file", ",", enabled->options));
  bool copies = false;
  for (unsigned i = 0; i < options.method_count; i++)
    copies |= traits_of(options.methods[i]).copies;
  return copies || options.widen;
}

bool preloads_data_library(const struct enabled *enabled) {
  return enabled->heap || enabled->shared;
}

bool preloads_anything(const struct enabled *enabled) {
  return preloads_stub(enabled) || preloads_data_library(enabled);
}

const char *stub_words(const struct enabled *enabled) {
  if (!preloads_stub(enabled))
    return "";
  bool needs_method = stages_code(enabled) && !chooses_methods(enabled->options);
  return needs_method ? joined("file", ",", enabled->options) : enabled->options;
}
