// SPDX-License-Identifier: 0BSD
#ifndef HUGEALIGN_LINKED_H
#define HUGEALIGN_LINKED_H

// Between the members of libhugealign.a. The constructor is one of its own so that the manual form
// can leave it out, and the note so that settings.S can take its place.

#include "../plan/note.h"

#define HIDDEN __attribute__((visibility("hidden")))

// The explicit alignment keeps the compiler from raising it, which would break the note's format.
#define IN_NOTE_SECTION __attribute__((section(NOTE_SECTION), aligned(4), used))

HIDDEN extern const struct stub_note hugealign_note;
HIDDEN extern const struct hot_note hugealign_hot __attribute__((weak)); // only if it is ordered

// Treats the calling object. From here on, hugealign_apply() also heeds HUGEALIGN.
HIDDEN void hugealign_start(int argc, char **argv);

HIDDEN void hugealign_constructor(int argc, char **argv);

#endif
