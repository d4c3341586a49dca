// SPDX-License-Identifier: 0BSD
#ifndef HUGEALIGN_SURVEY_H
#define HUGEALIGN_SURVEY_H

#include "treatment.h"

// Only smaps tells whether code has ARCH_GUARD_PROT.
#define SURVEY_DETAIL (ARCH_GUARD_PROT ? MAPS_DETAILED : MAPS_BRIEF)

// The parts of a range that nothing maps.
struct gaps {
  unsigned count;
  struct range ranges[3];
};

// Fails unless RANGE holds only what a loader could have left there for this object.
INTERNAL struct outcome survey_range(struct treatment *t, struct range range, struct gaps *gaps);

// The mapping at ADDRESS, which survey_range() has just accepted. Null in a gap.
INTERNAL const struct region *region_at(const struct treatment *t, uint64_t address);

// The file that the object's code is mapped from. The treatment keeps and closes it.
INTERNAL struct descriptor open_source(struct treatment *t);

#endif
