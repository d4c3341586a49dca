// SPDX-License-Identifier: 0BSD
//
// The markers that order.sh puts around the hot functions, and a struct hot_note that says where
// they ended up. They differ, so that no linker folds them into one.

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
        ".long 28, 0, 1\n"
        ".ascii \"hugealign hot range\\0\"\n"
        "1: .long hugealign_hot_start - 1b, hugealign_hot_end - 1b\n"
        ".popsection");
// clang-format on
