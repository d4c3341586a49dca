// SPDX-License-Identifier: 0BSD
#ifndef HUGEALIGN_PAGES_H
#define HUGEALIGN_PAGES_H

#include "treatment.h"

// Counts of base pages.
struct census {
  bool known; // false without pagemap, as in a process that is not dumpable
  uint64_t total, present;
  uint64_t modified; // private copies: a breakpoint, a uprobe or a text relocation
  uint64_t mapped_elsewhere;
};

INTERNAL struct census take_census(struct treatment *t, struct range range);

// True only if the page tables show the window-sized range at START on huge pages.
INTERNAL bool is_huge(struct treatment *t, uint64_t start);

// Fails unless RANGE is known to hold nothing but what the file holds.
INTERNAL struct outcome check_unmodified(struct treatment *t, struct range range);

// MADV_COLLAPSE, repeated while the kernel finds a page busy. Returns an error number, or 0.
INTERNAL int collapse(struct range range);

// Whether MADV_COLLAPSE accepts the kind of mapping that is at ADDRESS.
INTERNAL bool is_collapsible(uint64_t address);

// Faults in the page at ADDRESS, and with it a whole huge page if the page cache has one.
INTERNAL void touch(uint64_t address);

#endif
