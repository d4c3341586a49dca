// SPDX-License-Identifier: 0BSD
#ifndef HUGEALIGN_REPORT_H
#define HUGEALIGN_REPORT_H

#include "../include/hugealign.h"
#include "../system/maps.h"
#include "object.h"

// fork leaves the page tables of file mappings to be filled on demand, so until a window is used,
// smaps does not show it. Call this before the walk that make_report() uses gets to the object.
INTERNAL void touch_windows(const struct object *object);

// Fills RESULT from SMAPS, a detailed walk. Returns whether all eligible code is huge.
INTERNAL bool make_report(const struct object *object, struct maps *smaps,
                          struct hugealign_result *result);

#endif
