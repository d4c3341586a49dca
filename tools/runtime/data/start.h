// SPDX-License-Identifier: 0BSD
#ifndef HUGEALIGN_DATA_START_H
#define HUGEALIGN_DATA_START_H

#include "symbols.h"

// The preloaded library exports this, and a program that has its own copy of this code calls it in
// place of starting that.
#define HANDOVER_NAME "hugealign_data_start_heap"
typedef void handover(bool log, bool force);

// Acts on process.settings. BEHIND is the first object whose definitions our wrappers call. This
// may be called within an allocator's mmap, and again if the settings have gained a word.
INTERNAL void start_treating(const struct link_map *behind);

// The rest of the start, which is for a constructor.
INTERNAL void treat_loaded_objects(void);

#endif
