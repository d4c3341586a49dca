// SPDX-License-Identifier: 0BSD
#ifndef HUGEALIGN_RUN_VARIABLES_H
#define HUGEALIGN_RUN_VARIABLES_H

// Set to 1 in place of the word "require". The library turns it to 0 in the first process that it
// enters, so children and later programs of that process are not bound.
#define REQUIRE_VARIABLE "HUGEALIGN_RUN_REQUIRE"

// The same, for the advice that the first process gives if it has copied much.
#define ADVICE_VARIABLE "HUGEALIGN_RUN_ADVICE"

#define ASAN_ANY_LINK_ORDER "verify_asan_link_order=0"

#endif
