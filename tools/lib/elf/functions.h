// SPDX-License-Identifier: MIT
#ifndef HUGEALIGN_FUNCTIONS_H
#define HUGEALIGN_FUNCTIONS_H

// The functions in a file's symbol table.

#include "file.h"

struct function {
  struct range range;
  const char *name; // valid while the file is open
  bool is_ours;     // part of a linked stub
  bool is_local;
};

struct functions {
  struct function *list; // by address, then by name; the caller frees it
  size_t count;          // 0 if the file is stripped
};

struct functions read_functions(const struct elf_file *file);

// The index of the first name of the function that holds ADDRESS, or the count.
size_t function_at(const struct functions *functions, uint64_t address);

// The index behind the last name of the function at INDEX.
size_t end_of_aliases(const struct functions *functions, size_t index);

#endif
