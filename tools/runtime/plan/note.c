// SPDX-License-Identifier: 0BSD
//
// Finding our notes among others. Stepping from note to note needs their alignment, and p_align
// cannot be trusted for that: mold puts notes that align to 4 into a segment that says 8. So every
// place where a note could start is tried.

#include "note.h"

#define NOTE_ALIGNMENT 4

// Stubs exist for little-endian machines only, but the checker may run on any.
static uint32_t little_endian_at(const char *bytes) {
  uint32_t value = 0;
  for (int i = 3; i >= 0; i--)
    value = value << 8 | (unsigned char)bytes[i];
  return value;
}

// The size of the name of the note at NOTE, or 0 unless it is OWNER's and has SIZE bytes at most.
static size_t name_size_if_owned(const char *note, size_t size, const char *owner) {
  if (size < sizeof(Elf64_Nhdr) ||
      little_endian_at(note + offsetof(Elf64_Nhdr, n_type)) != NT_VERSION)
    return 0;
  size_t name_size = little_endian_at(note + offsetof(Elf64_Nhdr, n_namesz));
  const char *name = note + sizeof(Elf64_Nhdr);
  for (size_t i = 0; name_size <= size - sizeof(Elf64_Nhdr) && i < name_size && name[i] == owner[i];
       i++)
    if (!owner[i])
      return name_size;
  return 0;
}

static void read_record_of(const char *note, size_t name_size, struct stub_facts *facts) {
  facts->present = true;
  if (name_size != NOTE_OWNER_SIZE + sizeof(struct note_record) ||
      little_endian_at(note + offsetof(struct stub_note, record.version)) != NOTE_VERSION)
    return;
  facts->options = note + offsetof(struct stub_note, record.options);
  facts->constructor_is_marked = little_endian_at(note + offsetof(struct stub_note, record.flags)) &
                                 NOTE_CONSTRUCTOR_IS_MARKED;
}

void read_stub_notes(const char *notes, size_t size, struct stub_facts *facts) {
  for (size_t at = 0; at < size; at += NOTE_ALIGNMENT) {
    size_t name_size = name_size_if_owned(notes + at, size - at, NOTE_OWNER);
    if (name_size && !facts->present)
      read_record_of(notes + at, name_size, facts);
    if (name_size_if_owned(notes + at, size - at, CONSTRUCTOR_NOTE_OWNER))
      facts->has_constructor_note = true;
    if (name_size_if_owned(notes + at, size - at, HEAP_NOTE_OWNER))
      facts->has_heap_note = true;
    name_size = name_size_if_owned(notes + at, size - at, WORDS_NOTE_OWNER);
    if (name_size > sizeof WORDS_NOTE_OWNER && !notes[at + sizeof(Elf64_Nhdr) + name_size - 1])
      facts->names = notes + at + offsetof(struct words_note, names);
    if (name_size_if_owned(notes + at, size - at, HOT_NOTE_OWNER) ==
        sizeof(struct hot_note) - sizeof(Elf64_Nhdr))
      facts->hot_note = notes + at;
  }
}
