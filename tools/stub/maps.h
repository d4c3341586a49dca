// SPDX-License-Identifier: 0BSD
#ifndef HUGEALIGN_MAPS_H
#define HUGEALIGN_MAPS_H

#include "../plan/mapping.h"
#include "reader.h"

#define MAPS_LINE_SIZE 1024

// A walk over this process's mappings that touch a range.
struct maps {
  struct mapping current;
  struct range within;
  bool detailed;
  bool guarded; // the current mapping has ARCH_GUARD_PROT; known only if detailed
  struct reader reader;
  char line[MAPS_LINE_SIZE];
};

// DETAILED reads smaps, which walks the page tables of every mapping up to the range.
INTERNAL void open_maps(struct maps *maps, struct range within, bool detailed);
INTERNAL bool next_mapping(struct maps *maps);

// Returns whether all that was asked for could be read.
INTERNAL bool close_maps(struct maps *maps);

#endif
