// SPDX-License-Identifier: MIT
#ifndef HUGEALIGN_FLAGS_H
#define HUGEALIGN_FLAGS_H

#include "lib/cli/recipe.h"

// Under LTO, the link needs it too.
#define FUNCTION_SECTIONS "-ffunction-sections"

// Writes the list at PATH in the linker's own form into the current directory, and returns the link
// arguments that apply it. Exits with a message if that fails.
const char *order_arguments(const char *path, const struct recipe *recipe);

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
