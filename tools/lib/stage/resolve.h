// SPDX-License-Identifier: MIT
#ifndef HUGEALIGN_RESOLVE_H
#define HUGEALIGN_RESOLVE_H

// From a command to the files that will be mapped when it runs.

#include "lib/base/cause.h"
#include "lib/proc/path.h"
#include <stddef.h>

struct file_list {
  const char **paths; // resolved, each once; the caller frees the array
  size_t count;
};

// PATH itself, or if it is a script, the program that runs it. Looks through env.
const char *program_behind(const char *path);

bool has_file(const struct file_list *list, const char *resolved);

// Adds PATH unless it is there. Returns false, with errno set, if it does not exist.
bool add_file(struct file_list *list, const char *path);

// The same, but a file that does not exist is added as it is named, so that it is reported.
void add_file_or_name(struct file_list *list, const char *path);

// As add_file(), for what a user typed, which may also be a program in PATH.
bool add_named_file(struct file_list *list, const char *name);

#endif
