// SPDX-License-Identifier: 0BSD
#ifndef HUGEALIGN_METHODS_H
#define HUGEALIGN_METHODS_H

#include "../stub/swap.h"

// Each puts the current window on a huge page, or leaves it as it was.
INTERNAL struct outcome apply_file(struct treatment *t);
INTERNAL struct outcome apply_copy(struct treatment *t);
INTERNAL struct outcome apply_hugetlb(struct treatment *t);

// The file method's way for nearly every start on a recent kernel: one call for the current window
// and the code windows right behind it, LIMIT at most. Returns what is huge then, if anything.
INTERNAL struct range collapse_run(struct treatment *t, unsigned limit);

// Copies the current window into TWIN, which is writable and huge, and makes that executable.
INTERNAL struct twin fill_with_code(struct treatment *t, struct twin twin);

#endif
