// SPDX-License-Identifier: 0BSD
#ifndef HUGEALIGN_NOTE_H
#define HUGEALIGN_NOTE_H

// The allocated ELF note that marks a stub and holds its built-in options. Binaries keep it for
// years: a change of its layout or meaning needs a new version, and readers for the old ones.
//
// It is an NT_VERSION note, whose contents are all in its name: the owner, and the record behind
// that. eu-elflint reports every other kind of note from an owner that it does not know.

#include <elf.h>
#include <stdint.h>

#define NOTE_SECTION ".note.hugealign"
#define NOTE_OWNER "hugealign"
#define NOTE_OWNER_SIZE 12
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
  char owner[NOTE_OWNER_SIZE];
  struct note_record record;
};

#define NOTE_HEADER                                                                                \
  { NOTE_OWNER_SIZE + sizeof(struct note_record), 0, NT_VERSION }
#define STUB_NOTE(options)                                                                         \
  {                                                                                                \
    NOTE_HEADER, NOTE_OWNER, {                                                                     \
      NOTE_VERSION, 0, options                                                                     \
    }                                                                                              \
  }

#endif
