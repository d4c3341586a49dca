// SPDX-License-Identifier: 0BSD
#ifndef HUGEALIGN_DATA_GLIBC_H
#define HUGEALIGN_DATA_GLIBC_H

#include "private.h"

// BLOCK, which may be null, has just come from glibc's malloc. May change errno.
INTERNAL void inspect_block(void *block);

INTERNAL uint64_t size_of_block(const void *block);

// The mapping that glibc has made for BLOCK alone. Empty if there is none.
INTERNAL struct range own_mapping_of(const void *block);

// realloc, for a block that has its own mapping.
INTERNAL void *resize_own_mapping(void *block, size_t size);

#endif
