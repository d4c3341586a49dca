// SPDX-License-Identifier: MIT
#ifndef HUGEALIGN_FLAGS_TOOLCHAIN_H
#define HUGEALIGN_FLAGS_TOOLCHAIN_H

#include <stdbool.h>

// Questions to a compiler command, a null-terminated array. Each exits if it cannot be run.

// Why hugealign's archive does not suit the command's target, or null if it does.
const char *target_mismatch(char *const *command);

// What its linker prints for --version.
const char *linker_version(char *const *command);

struct link_kind {
  bool is_fixed; // neither a PIE nor a shared library
  bool is_dynamic_program;
};

struct link_kind kind_of_link(char *const *command);

#endif
