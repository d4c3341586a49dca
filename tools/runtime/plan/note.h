// SPDX-License-Identifier: 0BSD
#ifndef HUGEALIGN_NOTE_H
#define HUGEALIGN_NOTE_H

// The allocated ELF notes that mark a stub and hold its built-in options. Binaries keep them for
// years: a change that an earlier reader would misread needs a new version, and readers for the
// old.
//
// They are NT_VERSION notes, whose contents are all in the name: the owner, and the record behind
// that. eu-elflint reports every other kind of note from an owner that it does not know.

#include "note_layout.h"
#include "options.h"

#include <elf.h>

#define NOTE_SECTION ".note.hugealign"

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

_Static_assert(NOTE_TYPE == NT_VERSION && NOTE_HEADER_SIZE == sizeof(Elf64_Nhdr) &&
                   NOTE_OPTIONS_OFFSET == offsetof(struct stub_note, record.options) &&
                   STUB_NOTE_SIZE == sizeof(struct stub_note),
               "settings.S writes the same note");

// These only say that a part of the runtime is linked in.
#define CONSTRUCTOR_NOTE_OWNER "hugealign constructor"
#define HEAP_NOTE_OWNER "hugealign heap"

struct marker_note {
  Elf64_Nhdr header;
  char owner[28];
};

#define WORDS_NOTE_OWNER "hugealign words"

// The option words that the stub knows. A later stub's list may be longer than this one.
struct words_note {
  Elf64_Nhdr header;
  char owner[sizeof WORDS_NOTE_OWNER];
  char names[(sizeof OPTION_NAMES + 7) / 8 * 8 + 4];
};

_Static_assert(sizeof(struct marker_note) % 8 == 0 && sizeof(struct words_note) % 8 == 0,
               "a PT_NOTE may align to 8");

// Around the functions that the link has put in order. linker-scripts/hot_range.c makes it.
struct hot_note {
  Elf64_Nhdr header;
  char owner[sizeof HOT_NOTE_OWNER];
  int32_t distances[2]; // from this array to the start and to the end
};

_Static_assert(HOT_NOTE_DISTANCES_OFFSET == offsetof(struct hot_note, distances) &&
                   HOT_NOTE_SIZE == sizeof(struct hot_note),
               "hot_range.c writes the same note");

// NOTE is a copy of the one at ADDRESS.
static inline struct range hot_range_of(const struct hot_note *note, uint64_t address) {
  uint64_t base = address + offsetof(struct hot_note, distances);
  return (struct range){base + note->distances[0], base + note->distances[1]};
}

// clang-format off
#define HEADER_OF(type) {sizeof(type) - sizeof(Elf64_Nhdr), 0, NT_VERSION}
#define STUB_NOTE(flags, options) \
  {HEADER_OF(struct stub_note), NOTE_OWNER, {NOTE_VERSION, flags, options}}
#define MARKER_NOTE(owner) {HEADER_OF(struct marker_note), owner}
#define WORDS_NOTE {HEADER_OF(struct words_note), WORDS_NOTE_OWNER, OPTION_NAMES}
// clang-format on

// What the notes of a file say.
struct stub_facts {
  bool present;
  const char *options; // within the notes; null if the record is of an unknown version
  bool constructor_is_marked, has_constructor_note, has_heap_note;
  const char *names;    // of the words that the stub knows; null for releases 0.1 and 0.2
  const char *hot_note; // within the notes, or null
};

// Whether the stub waits for hugealign_apply(), and ignores HUGEALIGN.
static inline bool is_manual_form(const struct stub_facts *facts) {
  return facts->constructor_is_marked && !facts->has_constructor_note;
}

// Adds to FACTS what the SIZE bytes of a PT_NOTE say, in the file or in memory.
INTERNAL void read_stub_notes(const char *notes, size_t size, struct stub_facts *facts);

#endif
