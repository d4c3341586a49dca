// SPDX-License-Identifier: 0BSD
#ifndef HUGEALIGN_REFAULT_H
#define HUGEALIGN_REFAULT_H

#include "../stub/treatment.h"

// Whether a fault in an uncached window of the object's file can give a huge page. Finding that out
// evicts nothing, and reads none of the file.
INTERNAL bool refault_may_help(struct treatment *t);

// Drops the current window from this process and from the page cache. Returns whether it tried.
INTERNAL bool evict_window(struct treatment *t);

#endif
