// SPDX-License-Identifier: 0BSD
#ifndef HUGEALIGN_SITE_H
#define HUGEALIGN_SITE_H

#include "job.h"

// Builds a huge, executable twin of the current window elsewhere, and returns its address.
typedef long stager(struct job *job);

// Puts what STAGE builds in the place of the current window. If anything fails, the window is left
// as it was found.
INTERNAL long replace_window(struct job *job, stager *stage);

// Notes in JOB which file the current window, a code window, is mapped from.
INTERNAL long find_source(struct job *job);

// Whether any segment that has all of FLAGS has a page in RANGE.
INTERNAL bool has_segment(const struct image *image, struct range range, unsigned flags);

// A private mapping at a free window. It is anonymous if FD is negative.
INTERNAL long map_aligned(const struct job *job, int prot, int fd, uint64_t offset);

#endif
