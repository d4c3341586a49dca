// SPDX-License-Identifier: MIT
#ifndef HUGEALIGN_CLI_RECIPE_H
#define HUGEALIGN_CLI_RECIPE_H

#include "runtime/plan/basics.h"

// A row of the table in linker-scripts/meson.build.
struct recipe {
  const char *linker;
  const char *banner;
  const char *flags_pattern;
  const char *pull_padding;
  bool needs_script;
};

// Null if LINKER is null or has no recipe.
const struct recipe *find_recipe(const char *linker);

// For the linker that prints VERSION, or null.
const struct recipe *recipe_for_version(const char *version);

const char *recipe_flags(const struct recipe *recipe, uint64_t page_size);

#endif
