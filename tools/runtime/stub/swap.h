// SPDX-License-Identifier: 0BSD
#ifndef HUGEALIGN_SWAP_H
#define HUGEALIGN_SWAP_H

#include "treatment.h"

// A new mapping that is not in its place yet. On failure there is none, and RANGE is empty.
struct twin {
  struct outcome outcome;
  struct range range;
};

static inline struct twin no_twin(struct outcome outcome) {
  return (struct twin){outcome, {0, 0}};
}

// A private mapping as large as TARGET, and as far from a window boundary, at a free address.
// It is anonymous if FD is NO_FILE.
INTERNAL struct twin map_like(const struct treatment *t, struct range target, int prot, int fd,
                              uint64_t offset);

// Unmaps TWIN if OUTCOME, that of a step on it, is a failure.
INTERNAL struct twin keep_if(struct outcome outcome, struct twin twin);

// Puts TWIN in the place of TARGET, all of which is ours to replace. If anything fails, TWIN is
// unmapped and TARGET is left as it was.
INTERNAL struct outcome swap_in(struct treatment *t, struct twin twin, struct range target);

// Builds a huge, executable twin of the current window.
typedef struct twin window_builder(struct treatment *t);

// Checks that the current window may be replaced, and swaps in what BUILD gives.
INTERNAL struct outcome replace_window(struct treatment *t, window_builder *build);

#endif
