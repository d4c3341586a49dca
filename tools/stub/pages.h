// SPDX-License-Identifier: 0BSD
#ifndef HUGEALIGN_PAGES_H
#define HUGEALIGN_PAGES_H

#include "job.h"

enum page_trait {
  PAGE_ABSENT = 1,
  PAGE_MODIFIED = 2, // a private copy: a breakpoint, a uprobe or a text relocation
  PAGE_MAPPED_ELSEWHERE = 4,
  PAGE_UNKNOWN = 8,
};

// The traits that any page of the window-sized range at START has.
INTERNAL unsigned page_traits(struct job *job, uint64_t start);

// True only if the page tables show the window-sized range at START on huge pages.
INTERNAL bool is_huge(struct job *job, uint64_t start);

// Fails unless the current window is known to hold nothing but what the file holds.
INTERNAL long check_unmodified(struct job *job);

// MADV_COLLAPSE, repeated while the kernel finds a page busy.
INTERNAL long collapse(struct range range);

// Faults in the first page, and with it a whole huge page if the page cache has one.
INTERNAL long touch(const struct image *image, uint64_t address);

#endif
