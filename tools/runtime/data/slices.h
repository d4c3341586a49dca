// SPDX-License-Identifier: 0BSD
#ifndef HUGEALIGN_DATA_SLICES_H
#define HUGEALIGN_DATA_SLICES_H

#include "process.h"

// Below this, a mapping is as likely a buffer or a stack that is never filled.
#define SMALLEST_SLICE (256 << 10)

// SIZE bytes of fresh, private, writable memory within an advised window. Null if it is not for us.
INTERNAL void *take_slice(uint64_t size);

// To be called before the program maps or unmaps RANGE, which it may take to be free.
INTERNAL void clear_slices_from(struct range range);

INTERNAL void notice_unmapped_slice(uint64_t size);

#endif
