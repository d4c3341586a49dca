// SPDX-License-Identifier: MIT

#include "enabled.h"
#include "lib/base/text.h"
#include "system.h"
#include <glob.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

// A new key needs no new version, since a reader passes over those that it does not know.
#define RECORD_VERSION "1"

const char *drop_in_path(const char *unit) {
  return format(UNITS_FOLDER "/%s.d/" DROP_IN_NAME, unit);
}

const char *companion_path(const char *unit) {
  return format(UNITS_FOLDER "/" COMPANION_PREFIX "%s", unit);
}

const char *const *units_with_our_files(void) {
  glob_t found = {0};
  glob(drop_in_path("*"), 0, NULL, &found);
  size_t drop_ins = found.gl_pathc, count = 0;
  glob(companion_path("*.service"), GLOB_APPEND, NULL, &found);
  const char **names = scoped(calloc(found.gl_pathc + 1, sizeof *names));
  for (size_t i = 0; i < found.gl_pathc; i++) {
    char *name =
        copy_text(found.gl_pathv[i] + strlen(i < drop_ins ? UNITS_FOLDER "/" : companion_path("")));
    if (i < drop_ins)
      name[strlen(name) - strlen(".d/" DROP_IN_NAME)] = '\0';
    if (i < drop_ins ? strstr(read_text(found.gl_pathv[i]), RECORD_HEADING) != NULL
                     : access(drop_in_path(name), F_OK) != 0)
      names[count++] = name;
  }
  globfree(&found);
  return names;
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
  else if (strcmp(key, "Force") == 0)
    enabled->is_forced = is_yes(value);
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
  if (enabled->is_forced)
    text = format("%sForce=yes\n", text);
  if (*enabled->options)
    text = format("%sOptions=%s\n", text, enabled->options);
  for (size_t i = 0; i < enabled->file_count; i++)
    text = format("%sFile=%s\n", text, enabled->files[i]);
  return text;
}
