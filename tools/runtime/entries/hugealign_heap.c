// SPDX-License-Identifier: 0BSD
//
// The member of libhugealign.a behind the word "heap", with the note by which a gate knows that it
// is there. hugealign-order knows its functions by the start of this file's name.

// NOLINTBEGIN(bugprone-suspicious-include)
#include "heap_linked.c"

#include "../plan/note.c"
// NOLINTEND(bugprone-suspicious-include)

#include "linked.h"

IN_NOTE_SECTION static const struct marker_note heap_note = MARKER_NOTE(HEAP_NOTE_OWNER);
