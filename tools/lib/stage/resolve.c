// SPDX-License-Identifier: MIT

#include "resolve.h"
#include "lib/base/memory.h"
#include "lib/base/text.h"
#include "lib/proc/system.h"
#include <limits.h>
#include <stdlib.h>
#include <string.h>

#define MAX_SCRIPT_DEPTH 5 // the kernel's limit

// Null unless PATH starts with "#!".
static const char *interpreter_of_script(const char *path) {
  const char *text = read_start_of(path, 255);
  if (!text || !after_prefix(text, "#!"))
    return NULL;
  char *rest;
  const char *word = strtok_r(copy_text(first_line(text + 2)), " \t", &rest);
  if (!word || strcmp(basename(word), "env") != 0)
    return word;
  do
    word = strtok_r(NULL, " \t", &rest);
  while (word && (*word == '-' || strchr(word, '=')));
  return word ? find_in_path(word) : NULL;
}

const char *program_behind(const char *path) {
  const char *next;
  for (int depth = 0; depth < MAX_SCRIPT_DEPTH && (next = interpreter_of_script(path)); depth++)
    path = next;
  return path;
}

bool has_file(const struct file_list *list, const char *resolved) {
  for (size_t i = 0; i < list->count; i++)
    if (strcmp(list->paths[i], resolved) == 0)
      return true;
  return false;
}

static void add_once(struct file_list *list, const char *path) {
  if (!has_file(list, path))
    APPEND(list->paths, list->count, copy_text(path));
}

bool add_file(struct file_list *list, const char *path) {
  char resolved[PATH_MAX];
  if (!realpath(path, resolved))
    return false;
  add_once(list, resolved);
  return true;
}

void add_file_or_name(struct file_list *list, const char *path) {
  if (!add_file(list, path))
    add_once(list, path);
}

bool add_named_file(struct file_list *list, const char *name) {
  return add_file(list, named_file(name));
}
