// SPDX-License-Identifier: MIT
#ifndef HUGEALIGN_STABLE_NAME_H
#define HUGEALIGN_STABLE_NAME_H

// The name of a function without what the compiler has added for one build.

#include <stdbool.h>

// From the easiest to foresee to the hardest.
enum suffix {
  SUFFIX_NONE,
  SUFFIX_OF_CLONE, // gcc's, with a small number: .isra.0
  SUFFIX_ANY,      // a hash, or a count over the whole file: .llvm.8123, .42
};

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
