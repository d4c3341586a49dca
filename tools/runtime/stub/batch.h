// SPDX-License-Identifier: 0BSD
#ifndef HUGEALIGN_BATCH_H
#define HUGEALIGN_BATCH_H

#include "object.h"

// Objects that wait to be treated. Start with a zeroed one.
struct batch {
  struct range memory; // holds a struct batch_memory
  size_t count;
};

// Takes a copy of OBJECT, its name and its headers. Quick enough to call under the loader's lock.
INTERNAL void add_to_batch(struct batch *batch, const struct object *object);

// Treats and logs them all, and frees the batch.
INTERNAL void run_batch(struct batch *batch);

#endif
