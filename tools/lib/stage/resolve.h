// SPDX-License-Identifier: MIT
#ifndef HUGEALIGN_RESOLVE_H
#define HUGEALIGN_RESOLVE_H

// From a command to the files that will be mapped when it runs.

#include "identity.h"
#include "lib/elf/file.h"
#include "lib/proc/path.h"

struct file_list {
  const char **paths; // resolved, each once; the caller frees the array
  size_t count;
};

// PATH itself, or if it is a script, the program that runs it. Looks through env.
const char *program_behind(const char *path);

// Whether running FILE changes the process's user, group or capabilities.
bool is_privileged(const struct elf_file *file);

bool has_file(const struct file_list *list, const char *resolved);

// Adds PATH unless it is there. Returns false, with errno set, if it does not exist.
bool add_file(struct file_list *list, const char *path);

// The same for what a user typed, which may also be a program in PATH.
bool add_named_file(struct file_list *list, const char *name);

// Adds the libraries that PATH needs, as its loader finds them for USER in this environment.
// Returns false if the loader fails, as it does when one is missing.
bool add_libraries_of(struct file_list *list, const char *path, const struct identity *user);

#endif
