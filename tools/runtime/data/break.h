// SPDX-License-Identifier: 0BSD
#ifndef HUGEALIGN_DATA_BREAK_H
#define HUGEALIGN_DATA_BREAK_H

#include "process.h"

INTERNAL uint64_t current_break(void);

// Notes where the heap stands at the start.
INTERNAL void start_at_break(void);

// Treats the windows that have come to lie below the break. True if there were any.
INTERNAL bool follow_break(void);

#endif
