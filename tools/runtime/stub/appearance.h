// SPDX-License-Identifier: 0BSD
#ifndef HUGEALIGN_APPEARANCE_H
#define HUGEALIGN_APPEARANCE_H

// Keeping the object recognisable in /proc/PID/maps. If one of these fails, the program runs on.

#include "treatment.h"

INTERNAL void bridge_gap_before_code(struct treatment *t);
INTERNAL void rejoin_code_mapping(struct treatment *t);
INTERNAL void keep_an_executable_page_of_the_file(struct treatment *t);

#endif
