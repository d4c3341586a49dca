// SPDX-License-Identifier: MIT
#ifndef HUGEALIGN_REWRITE_REPLACE_H
#define HUGEALIGN_REWRITE_REPLACE_H

// Putting a new file in place, whole or not at all. Functions return null, or what went wrong.

#include "lib/elf/file.h"

struct replacement {
  int fd;
  const char *target, *directory; // with symbolic links resolved
  const char *temporary;          // null while the file has no name
};

// abandon_replacement() must follow, whatever the result.
const char *start_replacement(const char *path, struct replacement *replacement);

// Gives the new file the attributes of MODEL, as copy_attributes() does, and then its name.
// Without a MODEL it is an ordinary new file.
const char *finish_replacement(struct replacement *replacement, const struct elf_file *model,
                               bool strict);

void abandon_replacement(struct replacement *replacement);

#endif
