// SPDX-License-Identifier: 0BSD
#ifndef HUGEALIGN_WITH_LIBC_H
#define HUGEALIGN_WITH_LIBC_H

// For the ways into the stub that run once libc is set up. They call only getenv, getauxval and
// dl_iterate_phdr, whose callback runs under the loader's lock: no object can be unloaded
// meanwhile.

#include "core.h"

#include <link.h>
#include <stdlib.h>
#include <sys/auxv.h>

// Null unless AT_SECURE is known to be off. Changes errno.
static char *trusted_variable(const char *name) {
  errno = 0;
  return getauxval(AT_SECURE) == 0 && errno == 0 ? getenv(name) : NULL;
}

// Makes TASK about the object of INFO. Returns whether that is the main program.
static bool describe_object(struct task *task, const struct dl_phdr_info *info, bool is_first) {
  task->image.phdrs = info->dlpi_phdr;
  task->image.phdr_count = info->dlpi_phnum;
  task->image.bias = info->dlpi_addr;
  task->name = info->dlpi_name;
  // glibc leaves the program unnamed, musl does not. Under dlmopen, a library comes first.
  if (!is_first || (task->name && *task->name && (uintptr_t)info->dlpi_phdr != getauxval(AT_PHDR)))
    return false;
  task->name = (const char *)getauxval(AT_EXECFN);
  return true;
}

#endif
