// SPDX-License-Identifier: MIT

#include "cause.h"
#include "text.h"
#include <string.h>

// In one pass, so that a brace in a file's name stays as it is.
static const char *filled_in(const char *pattern, const struct cause_details *details) {
  const char *text = "";
  for (const char *brace; (brace = strchr(pattern, '{')); pattern = strchr(brace, '}') + 1) {
    const char *value = brace[1] == 'f'   ? details->file
                        : brace[1] == 'd' ? details->detail
                                          : details->advice;
    text = format("%s%.*s%s", text, (int)(brace - pattern), pattern, value ? value : "");
  }
  return format("%s%s", text, pattern);
}

struct cause make_cause(enum cause_kind kind, struct cause_details details) {
#define AS_ROW(constant, ...) [CAUSE_##constant] = {CAUSE_##constant, __VA_ARGS__},
  static const struct cause patterns[] = {FOR_EACH_CAUSE(AS_ROW)};
  const struct cause *pattern = &patterns[kind];
  if (!pattern->message || !pattern->remedy)
    return NO_CAUSE;
  return (struct cause){kind, pattern->name, filled_in(pattern->message, &details),
                        filled_in(pattern->remedy, &details)};
}

const char *cause_text(struct cause cause) {
  return joined(cause.message, ". Remedy: ", cause.remedy);
}
