// SPDX-License-Identifier: 0BSD

#include "linked.h"

#ifndef HUGEALIGN_OPTIONS
#define HUGEALIGN_OPTIONS ""
#endif

IN_NOTE_SECTION const struct stub_note hugealign_note =
    STUB_NOTE(NOTE_CONSTRUCTOR_IS_MARKED, HUGEALIGN_OPTIONS);

// An undefined name pulls the heap's code out of the archive. settings.S does the same.
#ifdef HUGEALIGN_NEEDS_HEAP_CODE
__asm__(".globl hugealign_heap_start");
#endif
