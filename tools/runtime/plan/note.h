// SPDX-License-Identifier: 0BSD
#ifndef HUGEALIGN_NOTE_H
#define HUGEALIGN_NOTE_H

// The allocated ELF notes that mark a stub and hold its built-in options. Binaries keep them for
// years: a change that an earlier reader would misread needs a new version, and readers for the
// old.
//
// They are NT_VERSION notes, whose contents are all in the name: the owner, and the record behind
// that. eu-elflint reports every other kind of note from an owner that it does not know.

#include "basics.h"

#include <elf.h>

#define NOTE_SECTION ".note.hugealign"
#define NOTE_OWNER "hugealign"
#define NOTE_OWNER_SIZE 12
#define NOTE_VERSION 1
#define NOTE_OPTIONS_SIZE 256

// The stub has a constructor only if the file also has a struct constructor_note. Without this
// flag, which release 0.1 did not set, the stub is taken to start by itself.
#define NOTE_CONSTRUCTOR_IS_MARKED 1

struct note_record {
  uint32_t version;
  uint32_t flags;
  char options[NOTE_OPTIONS_SIZE]; // ends with a NUL
};

// Laid out the same whether its PT_NOTE aligns to 4 or to 8.
struct stub_note {
  Elf64_Nhdr header;
  char owner[NOTE_OWNER_SIZE];
  struct note_record record;
};

#define CONSTRUCTOR_NOTE_OWNER "hugealign constructor"

struct constructor_note {
  Elf64_Nhdr header;
  char owner[28];
};

#define HOT_NOTE_OWNER "hugealign hot range"

// Around the functions that the link has put in order. linker-scripts/hot_range.c makes it.
struct hot_note {
  Elf64_Nhdr header;
  char owner[sizeof HOT_NOTE_OWNER];
  int32_t distances[2]; // from this array to the start and to the end
};

// NOTE is a copy of the one at ADDRESS.
static inline struct range hot_range_of(const struct hot_note *note, uint64_t address) {
  uint64_t base = address + offsetof(struct hot_note, distances);
  return (struct range){base + note->distances[0], base + note->distances[1]};
}

// clang-format off
#define STUB_NOTE(flags, options)                                               \
  {{NOTE_OWNER_SIZE + sizeof(struct note_record), 0, NT_VERSION}, NOTE_OWNER, \
   {NOTE_VERSION, flags, options}}
#define CONSTRUCTOR_NOTE {{28, 0, NT_VERSION}, CONSTRUCTOR_NOTE_OWNER}
// clang-format on

// What the notes of a file say.
struct stub_facts {
  bool present;
  const char *options; // within the notes; null if the record is of an unknown version
  bool constructor_is_marked, has_constructor_note;
  const char *hot_note; // within the notes, or null
};

// Whether the stub waits for hugealign_apply(), and ignores HUGEALIGN.
static inline bool is_manual_form(const struct stub_facts *facts) {
  return facts->constructor_is_marked && !facts->has_constructor_note;
}

// Adds to FACTS what the SIZE bytes of a PT_NOTE say, in the file or in memory.
INTERNAL void read_stub_notes(const char *notes, size_t size, struct stub_facts *facts);

#endif
