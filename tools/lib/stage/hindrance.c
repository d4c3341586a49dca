// SPDX-License-Identifier: MIT

#include "hindrance.h"
#include "lib/base/text.h"
#include <string.h>

static const struct hindrance patterns[] = {
#define AS_ROW(constant, ...) [HINDRANCE_##constant] = {HINDRANCE_##constant, __VA_ARGS__},
    FOR_EACH_HINDRANCE(AS_ROW)
#undef AS_ROW
};

// In one pass, so that a brace in a file's name stays as it is.
static const char *spelled_out(const char *pattern, const struct occasion *occasion) {
  const char *text = "";
  for (const char *brace; (brace = strchr(pattern, '{')); pattern = strchr(brace, '}') + 1) {
    const char *value = brace[1] == 'f'   ? occasion->file
                        : brace[1] == 'd' ? occasion->detail
                                          : occasion->advice;
    text = format("%s%.*s%s", text, (int)(brace - pattern), pattern, value ? value : "");
  }
  return format("%s%s", text, pattern);
}

struct hindrance hindrance_on(enum hindrance_kind kind, struct occasion occasion) {
  struct hindrance hindrance = patterns[kind];
  hindrance.message = spelled_out(hindrance.message, &occasion);
  hindrance.remedy = spelled_out(hindrance.remedy, &occasion);
  return hindrance;
}

struct hindrance hindrance_of(enum hindrance_kind kind) {
  return hindrance_on(kind, (struct occasion){0});
}

const char *hindrance_text(struct hindrance hindrance) {
  return joined(hindrance.message, ". Remedy: ", hindrance.remedy);
}
