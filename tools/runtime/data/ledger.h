// SPDX-License-Identifier: 0BSD
#ifndef HUGEALIGN_DATA_LEDGER_H
#define HUGEALIGN_DATA_LEDGER_H

#include "process.h"

enum window_state {
  UNSEEN,
  LEFT_SMALL, // private memory that we have seen and not advised
  GRANTED,    // may be huge through us, and counts against the allowance
  REFUSED,    // the program has asked for small pages
  WINDOW_STATE_COUNT
};

static bool allowance_fell_short, program_has_refused; // for the log

// These mean every window that RANGE touches.
INTERNAL void record(struct range range, enum window_state state);
INTERNAL uint64_t bytes_recorded(struct range range, enum window_state state);

INTERNAL uint64_t total_recorded(enum window_state state);

// Whether the allowance has room for SIZE bytes more.
INTERNAL bool allowance_covers(uint64_t size);

// Records RANGE as granted, unless that would exceed the allowance.
INTERNAL bool grant(struct range range);

#endif
