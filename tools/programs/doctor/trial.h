// SPDX-License-Identifier: MIT
#ifndef HUGEALIGN_DOCTOR_TRIAL_H
#define HUGEALIGN_DOCTOR_TRIAL_H

#include "runtime/plan/options.h"

struct trial {
  bool tried, worked; // WORKED goes by the page tables
  bool unverified;
  bool unmappable;      // the file could not be mapped executable at all
  bool refused_move;    // a huge page was had, but could not be made executable or moved
  bool collapsible;     // MADV_COLLAPSE accepts this kind of mapping
  bool has_huge_folios; // a fault in an uncached window would give a huge page
  bool anonymous;       // the copy is not in a memfd
  int error, signal;
};

// Maps PAGE_SIZE bytes at OFFSET of FD as code in a child process, and lets the stub try METHOD.
struct trial run_trial(enum method method, int fd, uint64_t offset, uint64_t page_size,
                       uint64_t base_page);

#endif
