// SPDX-License-Identifier: MIT
#ifndef HUGEALIGN_RECIPE_H
#define HUGEALIGN_RECIPE_H

#include "runtime/plan/basics.h"

// A row of linker-scripts/recipe.txt, which describes the fields.
struct recipe {
  const char *linker, *banner, *signature, *layout, *padding, *base, *order;
};

// Null if LINKER is null or has no recipe.
const struct recipe *find_recipe(const char *linker);

// For the linker that prints VERSION, or null.
const struct recipe *recipe_for_version(const char *version);

const char *layout_flags(const struct recipe *recipe, uint64_t page_size);

// DIRECTORY has the linker scripts. The words are quoted for a shell.
const char *padding_flags(const struct recipe *recipe, const char *directory);

// PATH is the output of order.sh, and needs no quotes.
const char *order_flags(const struct recipe *recipe, const char *path);

// Whether a fixed-address program for CPU, as meson names it, would otherwise begin at address 0.
bool needs_base_flag(const char *cpu, uint64_t page_size);
const char *base_flag(const struct recipe *recipe, uint64_t page_size);

#endif
