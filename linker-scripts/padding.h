// SPDX-License-Identifier: 0BSD
#ifndef HUGEALIGN_PADDING_H
#define HUGEALIGN_PADDING_H

// No linker rounds the code segment up, so its last window would never be wholly mapped. A section
// that is aligned to a huge page, and comes last, makes it do so. The name sorts last because mold
// orders sections by name. It is emitted from C so that the compiler adds its CET or BTI note.

#define PADDING_QUOTE(text) #text
#define PADDING_STRING(macro) PADDING_QUOTE(macro)

// clang-format off
#define PADDING(symbol, contents)                                \
  __asm__(".pushsection zz.hugealign.pad, \"ax\", %progbits\n"   \
          ".balign " PADDING_STRING(HUGEALIGN_PAGE_SIZE) "\n"    \
          ".globl " #symbol "\n"                                 \
          ".hidden " #symbol "\n"                                \
          #symbol ": " contents "\n"                             \
          ".popsection")
// clang-format on

#endif
