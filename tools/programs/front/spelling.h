// SPDX-License-Identifier: MIT
#ifndef HUGEALIGN_FRONT_SPELLING_H
#define HUGEALIGN_FRONT_SPELLING_H

#include <stddef.h>

// How many letters must be added, dropped, changed or swapped to turn TYPED into NAME, whatever
// their case. SIZE_MAX if either is longer than any subcommand could be.
size_t slips_between(const char *typed, const char *name);

#endif
