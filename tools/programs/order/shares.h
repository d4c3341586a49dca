// SPDX-License-Identifier: MIT
#ifndef HUGEALIGN_ORDER_SHARES_H
#define HUGEALIGN_ORDER_SHARES_H

// A function's share of the samples, coarse enough to come out the same from another recording of
// the same work. The unit is that of lib/cli/order_list.h.

#include "runtime/plan/basics.h"

// The step that is nearest to SAMPLES of TOTAL.
uint64_t coarse_share(double samples, uint64_t total);

// Whether SAMPLES of TOTAL give no reason to change SHARE. Without this, a function that lies
// between two steps would go back and forth.
bool share_still_holds(uint64_t share, uint64_t samples, uint64_t total);

// "0.5%"
const char *share_text(uint64_t share);

#endif
