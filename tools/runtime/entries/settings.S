/* SPDX-License-Identifier: 0BSD */
/* The stub's options and the page size are fixed in libhugealign.a when it is built. This file
   sets others for one link. Name it on the link line, in front of the archive, with any of:

     -DHUGEALIGN_OPTIONS=file,log
     -DHUGEALIGN_PAGE_SIZE=0x400000   and -DHUGEALIGN_LINKER_bfd if that is the linker

   It defines what the archive's members define, so that those are not pulled in. It is assembly
   because every compiler driver takes that, whatever language and warnings the line selects. Its
   sections are COMDAT groups, so it may arrive twice. */

#include "../plan/note_layout.h"

#define QUOTE(...) #__VA_ARGS__
#define STRING(...) QUOTE(__VA_ARGS__)

#ifdef HUGEALIGN_OPTIONS
/* struct stub_note */
  .section .note.hugealign, "aG", %note, hugealign_note, comdat
  .balign 4
  .globl hugealign_note
  .hidden hugealign_note
hugealign_note:
  .long STUB_NOTE_SIZE - NOTE_HEADER_SIZE, 0, NOTE_TYPE
  .asciz NOTE_OWNER
  .org hugealign_note + NOTE_HEADER_SIZE + NOTE_OWNER_SIZE
  .long NOTE_VERSION, NOTE_CONSTRUCTOR_IS_MARKED
  .org hugealign_note + NOTE_OPTIONS_OFFSET
  .asciz STRING(HUGEALIGN_OPTIONS)
  .org hugealign_note + STUB_NOTE_SIZE

/* A note without a stub would be a lie, so the link fails if the archive is missing. */
  .section .rodata.hugealign_note, "aG", %progbits, hugealign_note, comdat
  .hidden hugealign_start
  .balign 4
  .long hugealign_start - .

/* The word "heap" pulls its code out of the archive, by an undefined name. The preprocessor splits
   the words, since clang's .irp crashes on one with "=". There are fewer than 16 different ones. */
#define LOOK_AT(word) \
  .ifeqs #word, "heap"; .set .Lsays_heap, 1; .endif; \
  .ifeqs #word, "no-heap"; .set .Lsays_heap, 0; .endif;
#define LOOK_AT_4(a, b, c, d, ...) LOOK_AT(a) LOOK_AT(b) LOOK_AT(c) LOOK_AT(d)
#define LOOK_AT_8(a, b, c, d, ...) LOOK_AT_4(a, b, c, d, ) LOOK_AT_4(__VA_ARGS__)
#define LOOK_AT_12(a, b, c, d, ...) LOOK_AT_4(a, b, c, d, ) LOOK_AT_8(__VA_ARGS__)
#define LOOK_AT_16(a, b, c, d, ...) LOOK_AT_4(a, b, c, d, ) LOOK_AT_12(__VA_ARGS__)
#define LOOK_AT_EACH(...) LOOK_AT_16(__VA_ARGS__, , , , , , , , , , , , , , , , )
  .set .Lsays_heap, 0
  LOOK_AT_EACH(HUGEALIGN_OPTIONS)
  .if .Lsays_heap
  .globl hugealign_heap_start
  .endif
#endif

#ifdef HUGEALIGN_PAGE_SIZE
  .section zz.hugealign.pad, "axG", %progbits, hugealign_padding, comdat
  .balign HUGEALIGN_PAGE_SIZE
  .globl hugealign_padding, hugealign_padding_bfd
  .hidden hugealign_padding, hugealign_padding_bfd
hugealign_padding:
hugealign_padding_bfd:
#ifdef HUGEALIGN_LINKER_bfd
  .zero 4
#endif
#endif

/* A program is marked for CET, or for BTI and PAC, only if every part of it is. */
#if defined(__x86_64__) || defined(__aarch64__)
  .section .note.gnu.property, "a", %note
  .balign 8
  .long 4, 16, 5
  .asciz "GNU"
#ifdef __x86_64__
  .long 0xc0000002, 4, 3, 0
#else
  .long 0xc0000000, 4, 3, 0
#endif
#endif

  .section .note.GNU-stack, "", %progbits
