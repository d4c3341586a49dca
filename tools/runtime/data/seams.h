// SPDX-License-Identifier: 0BSD
#ifndef HUGEALIGN_DATA_SEAMS_H
#define HUGEALIGN_DATA_SEAMS_H

#include "process.h"

// PIECE has just been mapped, at a place that the kernel chose.
INTERNAL void mend_seams(struct range piece);

#endif
