// SPDX-License-Identifier: MIT
#ifndef HUGEALIGN_LAUNCH_LIBRARIES_H
#define HUGEALIGN_LAUNCH_LIBRARIES_H

// Finding shared libraries: those of a command, and our own.

#include "identity.h"
#include "lib/stage/resolve.h"

// Adds the libraries that PATH needs, as its loader finds them in this environment. The file
// chooses which loader that is, and it is run. So root names the USER who is to run the file.
struct cause add_libraries_of(struct file_list *list, const char *path,
                              const struct identity *user);

// Sets PATH to our library NAME, if it can be preloaded.
struct cause find_library(const char *name, const char **path);

// 36 for glibc 2.36. UINT_MAX if this program does not use glibc.
unsigned glibc_minor_version(void);

#endif
