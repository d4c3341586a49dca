// SPDX-License-Identifier: MIT

#include "lib/cli/arguments.h"
#include "plan.h"

static const char *const code_ways[] = {"preload", "tmpfs", "none"};

enum code_way code_argument(const char *text) {
  return CODE_PRELOAD + choice_argument("--code", text, code_ways, COUNT_OF(code_ways));
}

const char *code_way_name(enum code_way way) {
  return code_ways[way - CODE_PRELOAD];
}

struct launch_request with_parts_decided(struct launch_request request) {
  struct options named = options_from(request.words);
  if (!request.code && (chooses_methods(request.words) || named.widen || named.libs || named.hot))
    request.code = CODE_PRELOAD;
  bool names_a_part = request.code || request.shared || named.shared;
  // The option words come last, so that no-heap and no-shared override a flag.
  struct options parts = {.heap = request.heap || named.pack || !names_a_part,
                          .shared = request.shared};
  parse_options(&parts, request.words, NULL);
  if (!request.code || named.off)
    request.code = CODE_NONE;
  request.heap = !parts.heap ? HEAP_NONE : request.heap ? request.heap : HEAP_ALL;
  request.shared = parts.shared;
  return request;
}
