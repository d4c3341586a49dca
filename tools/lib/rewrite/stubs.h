// SPDX-License-Identifier: MIT
#ifndef HUGEALIGN_REWRITE_STUBS_H
#define HUGEALIGN_REWRITE_STUBS_H

#include "runtime/plan/basics.h"

struct architecture {
  const char *name;
  uint16_t machine;
  uint64_t max_base_page;
  const char *elf_start, *elf_end; // the linked stub; empty if this build has none
};

// Null if hugealign has no stub for MACHINE.
const struct architecture *find_architecture(uint16_t machine);

// The stub's code, which belongs to the innermost scope. Null if this build lacks it.
void *copy_stub(const struct architecture *architecture, size_t *size);

#endif
