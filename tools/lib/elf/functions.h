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

// From the easiest to foresee to the hardest.
enum suffix {
  SUFFIX_NONE,
  SUFFIX_OF_CLONE, // gcc's, with a small number: .isra.0
  SUFFIX_ANY,      // a hash, or a count over the whole file: .llvm.8123, .42
};

// The name of a function without what the compiler has added for one build.
struct stable_name {
  // Has the wildcards * and ? in place of Rust's hashes, and ends in .cold for a cold part. It
  // belongs to the innermost scope.
  const char *text;
  enum suffix suffix; // that was left out
  bool is_promoted;   // ThinLTO has renamed this static function, for other files to call
  bool is_cold_part, is_rust;
};

struct stable_name stable_name_of(const char *symbol);

#endif
