// SPDX-License-Identifier: MIT
//
// A file whose code has moved needs a new build id. perf looks a file up by its id and reads it by
// offset. Under the old id it would find the old file, and name the wrong functions.

#include "lib/base/text.h"
#include "patch.h"

#define MAX_BUILD_ID_SIZE 64

static const char *in_hex(const unsigned char *bytes, size_t size) {
  const char *text = "";
  for (size_t i = 0; i < size; i++)
    text = format("%s%02x", text, bytes[i]);
  return text;
}

// FNV-1a. The old id is a hash of the contents already; this only has to differ from it.
static uint64_t mix(uint64_t state, uint64_t value) {
  for (int shift = 0; shift < 64; shift += 8)
    state = (state ^ (value >> shift & 0xff)) * 0x100000001b3;
  return state;
}

void renew_build_id(const struct patch_request *request, struct patch *patch) {
  struct draft *draft = &patch->draft;
  struct note note;
  if (!find_note(patch->input, ELF_NOTE_GNU, NT_GNU_BUILD_ID, &note) ||
      note.size > MAX_BUILD_ID_SIZE)
    return;
  patch->old_build_id = patch->new_build_id = in_hex(note.contents, note.size);
  if (!draft->code_moved || request->keep_build_id)
    return;

  uint64_t state = 0xcbf29ce484222325;
  for (size_t i = 0; i < draft->ehdr.e_phnum; i++)
    state = is_code(&draft->phdrs[i]) ? mix(state, draft->phdrs[i].p_offset) : state;
  const unsigned char *old = note.contents;
  unsigned char id[MAX_BUILD_ID_SIZE];
  for (size_t round = 0; round < 2; round++) {
    for (size_t i = 0; i < note.size; i++) {
      state = mix(state, old[i]);
      id[i] = state >> 56;
    }
  }
  add_edit(draft, note.offset, id, note.size);
  patch->new_build_id = in_hex(id, note.size);
}
