// SPDX-License-Identifier: MIT
#ifndef HUGEALIGN_FLAGS_ORDER_H
#define HUGEALIGN_FLAGS_ORDER_H

#include "lib/cli/recipe.h"

// Under LTO, the link needs it too.
#define FUNCTION_SECTIONS "-ffunction-sections"

// Writes the list at PATH in the linker's own form into the current directory, and returns the link
// arguments that apply it. Exits with a message if that fails.
const char *order_arguments(const char *path, const struct recipe *recipe);

#endif
