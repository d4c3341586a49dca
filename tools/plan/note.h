// SPDX-License-Identifier: 0BSD
#ifndef HUGEALIGN_NOTE_H
#define HUGEALIGN_NOTE_H

// The allocated ELF note that marks a stub and holds its built-in options. Binaries keep it for
// years: a change of its layout or meaning needs a new version, and readers for the old ones.

#include <elf.h>
#include <stdint.h>

#define NOTE_SECTION ".note.hugealign"
#define NOTE_OWNER "hugealign"
#define NOTE_TYPE 0x4841 // "HA". Tools take the low numbers for core file notes.
#define NOTE_VERSION 1
#define NOTE_OPTIONS_SIZE 256

struct note_record {
  uint32_t version;
  uint32_t reserved;
  char options[NOTE_OPTIONS_SIZE]; // ends with a NUL
};

// Laid out the same whether its PT_NOTE aligns to 4 or to 8.
struct stub_note {
  Elf64_Nhdr header;
  char owner[12];
  struct note_record record;
};

#define STUB_NOTE(options)                                                                         \
  {                                                                                                \
    {sizeof NOTE_OWNER, sizeof(struct note_record), NOTE_TYPE}, NOTE_OWNER, {                      \
      NOTE_VERSION, 0, options                                                                     \
    }                                                                                              \
  }

#endif
