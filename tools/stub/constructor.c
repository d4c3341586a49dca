// SPDX-License-Identifier: 0BSD

#include "linked.h"

// The first priority that is open to programs: their own constructors run on huge pages already.
__attribute__((constructor(101))) void hugealign_constructor(void) {
  hugealign_start();
}
