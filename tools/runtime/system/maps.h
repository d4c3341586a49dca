// SPDX-License-Identifier: 0BSD
#ifndef HUGEALIGN_MAPS_H
#define HUGEALIGN_MAPS_H

// A walk over this process's mappings. The kernel lists them from the lowest address up, so finding
// one costs as much as all below it. A walk that stays open goes on where it was: asked about 1,000
// libraries in ascending order, it reads the list once.

#include "../plan/mapping.h"
#include "reader.h"

#define MAPS_LINE_SIZE 1024

enum maps_detail {
  MAPS_BRIEF,
  MAPS_DETAILED, // smaps, for which the kernel walks the page tables of each mapping
};

struct maps {
  struct mapping current;
  bool guarded; // the current mapping has ARCH_GUARD_PROT; known only if detailed

  enum maps_detail detail;
  struct range wanted;
  uint64_t passed;    // the end of the mapping before the current one
  bool offer_current; // it was read for an earlier range, and may touch this one too
  struct reader reader;
  char line[MAPS_LINE_SIZE];
};

// close_maps() must follow. Nothing is opened before the first seek_maps().
INTERNAL void start_maps(struct maps *maps, enum maps_detail detail);
INTERNAL void close_maps(struct maps *maps);

// Makes next_mapping() step through the mappings that touch WANTED.
INTERNAL void seek_maps(struct maps *maps, struct range wanted);
INTERNAL bool next_mapping(struct maps *maps);

// Whether next_mapping() ended because the list could not be read.
static inline bool maps_failed(const struct maps *maps) {
  return maps->reader.failed;
}

#endif
