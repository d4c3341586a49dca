// SPDX-License-Identifier: 0BSD
#ifndef HUGEALIGN_RUN_VARIABLES_H
#define HUGEALIGN_RUN_VARIABLES_H

#define CODE_LIBRARY "libhugealign-run.so"

// With this value, the library exits unless the command's code gets its huge pages. It then strikes
// the value out, so that children are not bound.
#define CODE_VARIABLE "HUGEALIGN_RUN_CODE"
#define REQUIRE_WORD "require"

#define ASAN_ANY_LINK_ORDER "verify_asan_link_order=0"

#endif
