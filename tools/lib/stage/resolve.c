// SPDX-License-Identifier: MIT
//
// The search for a library depends on RUNPATH, $ORIGIN, the environment, the cache and the
// processor. Only the loader gets all of that right, so it is asked: with --list, glibc's and
// musl's both print what they would load, and run none of it.

#include "resolve.h"
#include "lib/base/memory.h"
#include "lib/base/text.h"
#include "lib/elf/facts.h"
#include "lib/proc/child.h"
#include "rehearsal.h"
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define MAX_SCRIPT_DEPTH 5 // the kernel's limit

// Null unless PATH starts with "#!".
static const char *interpreter_of_script(const char *path) {
  char line[256] = "", *rest;
  int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
  if (fd < 0)
    return NULL;
  bool is_script = pread(fd, line, sizeof line - 1, 0) > 2 && strncmp(line, "#!", 2) == 0;
  close(fd);
  line[strcspn(line, "\n")] = '\0';
  const char *word = is_script ? strtok_r(line + 2, " \t", &rest) : NULL;
  if (!word || strcmp(basename(word), "env") != 0)
    return word ? copy_text(word) : NULL;
  do
    word = strtok_r(NULL, " \t", &rest);
  while (word && (*word == '-' || strchr(word, '=')));
  return word ? find_in_path(copy_text(word)) : NULL;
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
  if (has_file(list, path))
    return;
  list->paths = with_one_more(list->paths, list->count, sizeof *list->paths);
  list->paths[list->count++] = copy_text(path);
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

// A library names no loader, and is taken to share ours. Null if PATH needs no library.
static const char *loader_for(const char *path, bool may_borrow) {
  struct elf_file file;
  const char *loader = NULL;
  if (!open_elf(AT_FDCWD, path, &file).message) {
    loader = interpreter_of(&file);
    if (!loader && may_borrow && !is_program(&file))
      loader = loader_for("/proc/self/exe", false);
  }
  close_elf(&file);
  return loader;
}

struct question {
  const char *loader, *path;
};

static int ask_loader(const void *argument) {
  const struct question *question = argument;
  dup2(open("/dev/null", O_WRONLY | O_CLOEXEC), STDERR_FILENO);
  execl(question->loader, question->loader, "--list", question->path, NULL);
  return 1;
}

struct hindrance add_libraries_of(struct file_list *list, const char *path) {
  struct question question = {loader_for(path, true), path};
  if (!question.loader)
    return NO_HINDRANCE;
  struct child loader = run_child(ask_loader, &question);
  if (loader.status != 0)
    return loader.error ? explain_no_child(loader.error)
                        : hindrance_of(HINDRANCE_LIBRARIES_UNKNOWN);
  char *rest = copy_text(loader.output);

  // A line is "NAME => PATH (ADDRESS)", or "PATH (ADDRESS)".
  for (char *line; (line = strsep(&rest, "\n"));) {
    char *arrow = strstr(line, " => "), *address = strrchr(line, '(');
    char *found = arrow ? arrow + strlen(" => ") : line + strspn(line, "\t ");
    if (!address || address <= found)
      continue;
    address[-1] = '\0';
    if (arrow || strchr(found, '/'))
      add_file(list, found);
  }
  return NO_HINDRANCE;
}
