// SPDX-License-Identifier: MIT
#ifndef HUGEALIGN_REWRITE_ATTRIBUTES_H
#define HUGEALIGN_REWRITE_ATTRIBUTES_H

// What a file has beside its contents.

#include "lib/elf/file.h"

// What vouches for the exact contents of INPUT, or null.
const char *signature_of(const struct elf_file *input);

// Gives FD, which will be PATH, the owner, mode and extended attributes of MODEL. If STRICT, one
// that cannot be kept is an error. Returns null, or what went wrong.
const char *copy_attributes(int fd, const char *path, const struct elf_file *model, bool strict);

#endif
