// SPDX-License-Identifier: MIT
#ifndef HUGEALIGN_PATCH_STUBS_H
#define HUGEALIGN_PATCH_STUBS_H

#include "plan/basics.h"

struct architecture {
  const char *name;
  uint16_t machine;
  uint64_t max_base_page;
  const char *elf_start, *elf_end; // the linked stub; empty if this build has none
};

// Null if hugealign has no stub for MACHINE.
const struct architecture *find_architecture(uint16_t machine);

// The stub's code, valid until release_texts(). Null if this build lacks it.
void *copy_stub(const struct architecture *architecture, size_t *size);

#endif
