// SPDX-License-Identifier: MIT

#include "request.h"
#include "lib/base/text.h"
#include "lib/cli/arguments.h"

static const char *const code_ways[] = {
    [CODE_PRELOAD] = "preload", [CODE_TMPFS] = "tmpfs", [CODE_NONE] = "none"};

enum code_way code_argument(const char *text) {
  return choice_argument("--code", text, code_ways, COUNT_OF(code_ways));
}

enum heap_way heap_argument(const char *text) {
  static const char *const ways[] = {"all", "malloc"};
  return text && choice_argument("--heap", text, ways, COUNT_OF(ways)) ? HEAP_MALLOC : HEAP_ALL;
}

const char *code_way_name(enum code_way way) {
  return code_ways[way];
}

const char *flags_of(const struct launch_request *request) {
  static const char *const heap_flags[] = {
      [HEAP_NONE] = "", [HEAP_ALL] = " --heap", [HEAP_MALLOC] = " --heap=malloc"};
  const char *flags =
      request->code == CODE_TMPFS ? "--tmpfs" : format("--code=%s", code_ways[request->code]);
  for (size_t i = 0; i < request->with_count; i++)
    flags = format("%s --with %s", flags, shell_word(request->with[i]));
  if (request->words && *request->words)
    flags = format("%s --options %s", flags, shell_word(request->words));
  return format("%s%s%s", flags, heap_flags[request->heap], request->shared ? " --shared" : "");
}
