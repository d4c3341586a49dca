// SPDX-License-Identifier: 0BSD
#ifndef HUGEALIGN_DATA_SHARED_H
#define HUGEALIGN_DATA_SHARED_H

#include "process.h"

INTERNAL bool is_shared_request(struct map_call call);
INTERNAL void *map_shared(struct map_call call);

// shmat, and what must come before shmdt.
INTERNAL void *attach_segment(int id, const void *address, int flags);
INTERNAL void forget_segment(const void *address);

#endif
