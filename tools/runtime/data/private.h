// SPDX-License-Identifier: 0BSD
#ifndef HUGEALIGN_DATA_PRIVATE_H
#define HUGEALIGN_DATA_PRIVATE_H

#include "process.h"

#define SMALLEST_PIECE (256 << 10)

INTERNAL bool is_heap_request(struct map_call call);
INTERNAL void *map_private(struct map_call call);

// To be called before RANGE is unmapped or replaced.
INTERNAL void forget(struct range range);

// To be called when the program has made RANGE inaccessible.
INTERNAL void notice_guard(struct range range);

// What mremap and realloc need to know of the old range afterwards.
enum origin { ORIGIN_UNKNOWN, ORIGIN_LEFT_SMALL, ORIGIN_ADVISED, ORIGIN_REFUSED };

INTERNAL enum origin origin_of(struct range range);
INTERNAL void notice_resized(enum origin origin, struct range range);

#endif
