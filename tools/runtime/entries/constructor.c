// SPDX-License-Identifier: 0BSD

#include "linked.h"

IN_NOTE_SECTION static const struct marker_note constructor_note =
    MARKER_NOTE(CONSTRUCTOR_NOTE_OWNER);

// The first priority that is open to programs: their own constructors run on huge pages already.
__attribute__((constructor(101))) void hugealign_constructor(int argc, char **argv) {
  hugealign_start(argc, argv);
}
