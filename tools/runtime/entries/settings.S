/* SPDX-License-Identifier: 0BSD */
/* The stub's options and the page size are fixed in libhugealign.a when it is built. This file
   sets others for one link. Name it on the link line, in front of the archive, with any of:

     -DHUGEALIGN_OPTIONS=file,log
     -DHUGEALIGN_PAGE_SIZE=0x400000   and -DHUGEALIGN_LINKER_bfd if that is the linker

   It defines what the archive's members define, so that those are not pulled in. It is assembly
   because every compiler driver takes that, whatever language and warnings the line selects. Its
   sections are COMDAT groups, so it may arrive twice. */

/* gcc -Wpedantic preprocesses assembly as C90, which has no variadic macros. It makes an exception
   for a system header, and only an included file can be one. */
#if __INCLUDE_LEVEL__ == 0
#include "settings.S" /* itself */
#else
#pragma GCC system_header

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

/* The words of needs_heap_code() pull that code out of the archive, by an undefined name. The
   preprocessor splits the list, since clang's .irp crashes on a word with "=". It has no loops, so
   it reads 256 words, which is more than fit into the note. */
#define FOLLOW(word, name) \
  .ifeqs word, #name; .set .Lsays_##name, 1; .endif; \
  .ifeqs word, QUOTE(no-name); .set .Lsays_##name, 0; .endif;
#define FIRST(word, ...) FOLLOW(#word, heap) FOLLOW(#word, shared) FOLLOW(#word, pack)
#define REST(word, ...) __VA_ARGS__,
#define SKIP_1(...) REST(__VA_ARGS__)
#define SKIP_4(...) SKIP_1(SKIP_1(SKIP_1(SKIP_1(__VA_ARGS__))))
#define SKIP_16(...) SKIP_4(SKIP_4(SKIP_4(SKIP_4(__VA_ARGS__))))
#define SKIP_64(...) SKIP_16(SKIP_16(SKIP_16(SKIP_16(__VA_ARGS__))))
#define READ_1(...) FIRST(__VA_ARGS__)
#define READ_2(...) READ_1(__VA_ARGS__) READ_1(SKIP_1(__VA_ARGS__))
#define READ_4(...) READ_2(__VA_ARGS__) READ_2(SKIP_1(SKIP_1(__VA_ARGS__)))
#define READ_8(...) READ_4(__VA_ARGS__) READ_4(SKIP_4(__VA_ARGS__))
#define READ_16(...) READ_8(__VA_ARGS__) READ_8(SKIP_4(SKIP_4(__VA_ARGS__)))
#define READ_32(...) READ_16(__VA_ARGS__) READ_16(SKIP_16(__VA_ARGS__))
#define READ_64(...) READ_32(__VA_ARGS__) READ_32(SKIP_16(SKIP_16(__VA_ARGS__)))
#define READ_128(...) READ_64(__VA_ARGS__) READ_64(SKIP_64(__VA_ARGS__))
#define READ_256(...) READ_128(__VA_ARGS__) READ_128(SKIP_64(SKIP_64(__VA_ARGS__)))
  .set .Lsays_heap, 0
  .set .Lsays_shared, 0
  .set .Lsays_pack, 0
  READ_256(HUGEALIGN_OPTIONS, )
  .if .Lsays_heap | .Lsays_shared | .Lsays_pack
  .globl hugealign_heap_start
  .endif
#elif defined HUGEALIGN_PC
/* Meson drops default_options in silence when it finds hugealign.pc in place of the subproject. */
  .print "hugealign: this link has the default options. Choose with -DHUGEALIGN_OPTIONS=file,heap"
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
#endif
