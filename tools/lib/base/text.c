// SPDX-License-Identifier: MIT

#include "text.h"

#include "memory.h"

#include <errno.h>
#include <inttypes.h>
#include <locale.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <wchar.h>
#include <wctype.h>

const char *format(const char *pattern, ...) {
  char *text;
  va_list args;
  va_start(args, pattern);
  int length = vasprintf(&text, pattern, args);
  va_end(args);
  return scoped(length < 0 ? NULL : text);
}

char *copy_text(const char *text) {
  return scoped(strdup(text));
}

FILE *stream_of(struct buffer *buffer) {
  if (!buffer->stream)
    buffer->stream = allocated(open_memstream(&buffer->text, &buffer->size));
  return buffer->stream;
}

const char *contents_of(struct buffer *buffer) {
  fclose(stream_of(buffer));
  return scoped(buffer->text);
}

const char *joined(const char *first, const char *separator, const char *second) {
  return format("%s%s%s", first, *first && *second ? separator : "", second);
}

int by_first_string(const void *a, const void *b) {
  return strcmp(*(const char *const *)a, *(const char *const *)b);
}

const char *replaced(const char *text, const char *old, const char *value) {
  const char *done = "";
  for (const char *place; (place = strstr(text, old)); text = place + strlen(old))
    done = format("%s%.*s%s", done, (int)(place - text), text, value);
  return format("%s%s", done, text);
}

void use_utf8(void) {
  static bool is_loaded;
  if (!is_loaded)
    setlocale(LC_CTYPE, "C.UTF-8");
  is_loaded = true;
}

static const char *escape(const char *text, bool keep_controls, const char *backslashed) {
  use_utf8();
  size_t left = strlen(text);
  char *escaped = scoped(malloc(4 * left + 1));
  char *end = escaped;
  while (left) {
    wchar_t c;
    size_t length = mbrtowc(&c, text, left, &(mbstate_t){0});
    if (length > left || c > 0x10ffff || !(keep_controls || iswprint(c))) {
      length = 1;
      end += sprintf(end, "\\x%02x", (unsigned char)*text);
    } else {
      if (strchr(backslashed, *text))
        *end++ = '\\';
      end = mempcpy(end, text, length);
    }
    text += length;
    left -= length;
  }
  *end = '\0';
  return escaped;
}

const char *printable(const char *text) {
  return escape(text, false, "");
}
const char *valid_utf8(const char *text) {
  return escape(text, true, "");
}

const char *encoded(const char *text, const char *specials, const char *pattern) {
  const char *done = "";
  text = printable(text);
  for (size_t plain; text[plain = strcspn(text, specials)]; text += plain + 1)
    done = format("%s%.*s%s", done, (int)plain, text, format(pattern, text[plain]));
  return format("%s%s", done, text);
}

const char *shell_word(const char *text) {
  static const char plain[] =
      "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789+,-./:=@_";
  if (*text && !text[strspn(text, plain)])
    return text;
  if (strcmp(printable(text), text) != 0)
    return format("$'%s'", escape(text, false, "\\'"));
  return format("'%s'", replaced(text, "'", "'\\''"));
}

const char *path_word(const char *path) {
  return format("%s%s", *path == '-' ? "./" : "", shell_word(path));
}

const char *failure_text(const char *action, const char *path) {
  return format("cannot %s %s: %s", action, path, strerror(errno));
}

const char *size_text(uint64_t bytes) {
  if (bytes < 1024)
    return format("%" PRIu64 " byte%s", bytes, plural(bytes));
  int power = unit_power(bytes);
  uint64_t unit = UINT64_C(1) << 10 * power;
  return format("%.*f %ciB", bytes % unit ? 1 : 0, share(bytes, unit), " KMG"[power]);
}

const char *percent_text(uint64_t part, uint64_t whole) {
  uint64_t permille = whole ? part * 1000 / whole : 0;
  return format("%" PRIu64 ".%" PRIu64 "%%", permille / 10, permille % 10);
}
