// SPDX-License-Identifier: 0BSD
#ifndef HUGEALIGN_DATA_ADVICE_H
#define HUGEALIGN_DATA_ADVICE_H

#include "process.h"

// Once true, it stays so. Until then, callers record what they see as LEFT_SMALL.
INTERNAL bool process_is_large(void);

// The same, once RANGE is counted too.
INTERNAL bool is_large_with(struct range range);

// For private memory that has just been mapped. Returns whether it was advised.
INTERNAL bool advise_fresh(struct range range);

// For the whole windows of a .bss, which constructors may have written to. No allocator need ever
// call us about it, so it cannot wait for the process to be large.
INTERNAL void advise_loaded(struct range windows);

// For memory that may be in use, and that the program may have advised itself.
INTERNAL bool advise_used(struct range range);

// After RANGE, which was advised as a whole, has been moved or resized.
INTERNAL void grant_again(struct range range);

// Makes each window in RANGE huge now, if anything in it is touched. Returns an error number, or 0.
INTERNAL int collapse_windows(struct range range);

// An address at which SIZE bytes are free for now, and aligned. Null if there is none.
INTERNAL void *aligned_room(uint64_t size);

#endif
