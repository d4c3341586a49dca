// SPDX-License-Identifier: 0BSD
//
// The markers that order.sh puts around the hot functions, and a struct hot_note that says where
// they ended up. They differ, so that no linker folds them into one.

#include "../tools/runtime/plan/note_layout.h"

_Static_assert(NOTE_HEADER_SIZE + sizeof HOT_NOTE_OWNER == HOT_NOTE_DISTANCES_OFFSET,
               "the distances follow the owner with no padding");

#define QUOTED(text) #text
#define EXPANDED(macro) QUOTED(macro)

// clang-format off
#define MARKER(name, contents)                              \
  ".pushsection .text." #name ", \"ax\", %progbits\n"       \
  ".balign 4\n"                                             \
  ".globl " #name "\n"                                      \
  ".hidden " #name "\n"                                     \
  #name ": .ascii \"" contents "\"\n"                       \
  ".popsection\n"

__asm__(MARKER(hugealign_hot_start, "hot<")
        MARKER(hugealign_hot_end, ">hot")
        ".pushsection .note.hugealign, \"a\", %note\n"
        ".balign 4\n"
        ".globl hugealign_hot\n"
        ".hidden hugealign_hot\n"
        "hugealign_hot:\n"
        ".long " EXPANDED(HOT_NOTE_SIZE - NOTE_HEADER_SIZE) ", 0, " EXPANDED(NOTE_TYPE) "\n"
        ".asciz \"" HOT_NOTE_OWNER "\"\n"
        "1: .long hugealign_hot_start - 1b, hugealign_hot_end - 1b\n"
        ".popsection");
// clang-format on
