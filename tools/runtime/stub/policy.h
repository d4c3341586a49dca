// SPDX-License-Identifier: 0BSD
#ifndef HUGEALIGN_POLICY_H
#define HUGEALIGN_POLICY_H

// Whether transparent huge pages are allowed. Each question goes to the kernel only once.

#include "treatment.h"

// MADV_COLLAPSE would override "never", so it is for us to respect it, unless told to force.
INTERNAL bool administrator_forbids_thp(struct treatment *t);

// The kernel enforces this one. It only explains a failure, and spares useless work.
INTERNAL bool parent_forbids_thp(struct treatment *t);

#endif
