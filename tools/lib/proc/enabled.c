// SPDX-License-Identifier: MIT

#include "enabled.h"
#include "lib/base/text.h"
#include "system.h"
#include <stdlib.h>
#include <string.h>

// A new key needs no new version, since a reader passes over those that it does not know.
#define RECORD_VERSION "1"

const char *drop_in_path(const char *unit) {
  return format(UNITS_FOLDER "/%s.d/" DROP_IN_NAME, unit);
}

const char *template_of(const char *unit) {
  const char *at = strchr(unit, '@'), *suffix = strrchr(unit, '.');
  return at && suffix && suffix > at + 1 ? format("%.*s@%s", (int)(at - unit), unit, suffix) : NULL;
}

static char *trimmed(char *text) {
  size_t length = strlen(text);
  while (length && strchr(" \t\r", text[length - 1]))
    text[--length] = '\0';
  return text + strspn(text, " \t");
}

static bool is_yes(const char *value) {
  return !strcasecmp(value, "yes") || !strcasecmp(value, "true") || !strcasecmp(value, "on") ||
         !strcmp(value, "1");
}

static void take_setting(struct enabled *enabled, const char *key, const char *value) {
  if (strcmp(key, "Code") == 0)
    enabled->code = value;
  else if (strcmp(key, "Heap") == 0)
    enabled->heap = is_yes(value);
  else if (strcmp(key, "Shared") == 0)
    enabled->shared = is_yes(value);
  else if (strcmp(key, "Options") == 0)
    enabled->options = value;
  else if (strcmp(key, "File") == 0)
    enabled->files[enabled->file_count++] = value;
}

static enum record_state read_record(const char *path, struct enabled *enabled) {
  char *rest = strstr(copy_text(read_text(path)), "\n" RECORD_HEADING);
  if (!rest)
    return RECORD_ABSENT;
  enabled->files = scoped(calloc(strlen(rest) / strlen("File=") + 1, sizeof *enabled->files));
  const char *version = "";
  for (char *value; (value = strsep(&rest, "\n"));) {
    const char *key = trimmed(strsep(&value, "="));
    if (value && strcmp(key, "Version") == 0)
      version = trimmed(value);
    else if (value)
      take_setting(enabled, key, trimmed(value));
  }
  return strcmp(version, RECORD_VERSION) == 0 ? RECORD_READ : RECORD_OF_OTHER_VERSION;
}

enum record_state read_enabled(const char *unit, struct enabled *enabled) {
  *enabled = (struct enabled){.code = "none", .options = ""};
  enum record_state state = read_record(drop_in_path(unit), enabled);
  if (state == RECORD_ABSENT && template_of(unit))
    return read_record(drop_in_path(template_of(unit)), enabled);
  return state;
}

const char *record_text(const struct enabled *enabled) {
  const char *text =
      format(RECORD_HEADING "\nVersion=" RECORD_VERSION "\nCode=%s\nHeap=%s\nShared=%s\n",
             enabled->code, enabled->heap ? "yes" : "no", enabled->shared ? "yes" : "no");
  if (*enabled->options)
    text = format("%sOptions=%s\n", text, enabled->options);
  for (size_t i = 0; i < enabled->file_count; i++)
    text = format("%sFile=%s\n", text, enabled->files[i]);
  return text;
}
