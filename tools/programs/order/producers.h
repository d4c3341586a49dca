// SPDX-License-Identifier: MIT
#ifndef HUGEALIGN_ORDER_PRODUCERS_H
#define HUGEALIGN_ORDER_PRODUCERS_H

// What the debug information says about how a file was compiled. It is here and not in lib/elf, so
// that the programs which a consumer's build compiles do not need libdw.

#include "lib/elf/file.h"

// Whether gcc compiled most units of FILE without -ffunction-sections. False where that is unknown.
bool lacks_function_sections(const struct elf_file *file);

#endif
