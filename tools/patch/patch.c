// SPDX-License-Identifier: MIT

#include "patch.h"

#include "cli/arguments.h"
#include "cli/text.h"
#include "plan/note.h"
#include "stubs.h"

#include <stdio.h>
#include <string.h>

#define MAX_BUILD_ID_SIZE 64

static const char *check_input(const struct elf_file *input) {
  const unsigned char *ident = input->ehdr.e_ident;
  if (ident[EI_CLASS] != ELFCLASS64 || ident[EI_DATA] != ELFDATA2LSB ||
      !find_architecture(input->ehdr.e_machine) ||
      (ident[EI_OSABI] != ELFOSABI_NONE && ident[EI_OSABI] != ELFOSABI_GNU))
    return "it is not for Linux on a supported architecture (x86-64 or aarch64)";
  if (input->shdr_count + SPARE_SECTIONS > MAX_SECTIONS)
    return format("it has more sections than the limit of %d", MAX_SECTIONS - SPARE_SECTIONS);

  uint64_t section_bytes = 0, size = input->status.st_size;
  for (size_t i = 0; i < input->shdr_count; i++) {
    const GElf_Shdr *s = &input->shdrs[i];
    if (has_bytes(s) &&
        (!fits_in(s->sh_offset, s->sh_size, size) || (section_bytes += s->sh_size) > size))
      return format("it is damaged: section %zu lies outside the file or over other sections", i);
  }
  for (size_t i = 0; i < input->phdr_count; i++) {
    const GElf_Phdr *p = &input->phdrs[i];
    // Addresses this high would be confused with the offsets of unplaced segments.
    if (p->p_type == PT_LOAD &&
        (p->p_vaddr + p->p_memsz >= UNPLACED || p->p_offset >= UNPLACED || p->p_align >= UNPLACED))
      return format("segment %zu lies outside the addresses of a program", i);
  }
  return NULL;
}

static const char *in_hex(const unsigned char *bytes, size_t size) {
  char text[2 * MAX_BUILD_ID_SIZE + 1] = "";
  for (size_t i = 0; i < size; i++)
    sprintf(text + 2 * i, "%02x", bytes[i]);
  return format("%s", text);
}

// FNV-1a. The old id is a hash of the contents already; this only has to differ from it.
static uint64_t mix(uint64_t state, uint64_t value) {
  for (int shift = 0; shift < 64; shift += 8)
    state = (state ^ (value >> shift & 0xff)) * 0x100000001b3;
  return state;
}

// perf looks a file up by its id and reads it by offset. Under the old id it would find the old
// file, and name the wrong functions.
static void renew_build_id(const struct request *request, struct patch *patch) {
  struct draft *draft = &patch->draft;
  struct note note;
  if (!find_note(draft->input, ELF_NOTE_GNU, NT_GNU_BUILD_ID, &note) ||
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

// --options replaces what the file has, --widen only adds to it.
static const char *choose_options(const struct request *request, const struct stub *stub) {
  const char *options = request->options ? request->options : stub->options;
  if (!request->widen || says_widen(options))
    return options;
  return options && *options ? format("%s,widen", options) : "widen";
}

static const char *provide_stub(const struct request *request, struct patch *patch) {
  patch->options = choose_options(request, &patch->old_stub);
  if (patch->options && strlen(patch->options) >= NOTE_OPTIONS_SIZE)
    return format("the options are longer than the limit of %d bytes", NOTE_OPTIONS_SIZE - 1);
  if (!patch->old_stub.present && !request->no_stub) {
    patch->embeds_stub = true;
    patch->options = patch->options ? patch->options : "";
    const char *refusal = embed_stub(&patch->draft, patch->options);
    return refusal ? format("%s. --no-stub only realigns", refusal) : NULL;
  }
  if (patch->options == patch->old_stub.options)
    return NULL;
  if (!patch->old_stub.options)
    return "its stub is of a later version, whose options this hugealign-patch cannot edit";
  char field[NOTE_OPTIONS_SIZE] = "";
  snprintf(field, sizeof field, "%s", patch->options);
  add_edit(&patch->draft, patch->old_stub.options_offset, field, sizeof field);
  return NULL;
}

const char *prepare_patch(const struct request *request, const struct elf_file *input,
                          struct patch *patch) {
  *patch = (struct patch){.old_stub = find_stub(input)};
  const char *refusal = check_input(input);
  if (refusal)
    return refusal;
  start_draft(&patch->draft, input, request->page_size);
  // The stub comes first, because its segment can turn a window at the file's end into a padded
  // one.
  if ((refusal = provide_stub(request, patch)))
    return refusal;
  pad_code(&patch->draft);
  if ((refusal = lay_out(&patch->draft)))
    return refusal;
  renew_build_id(request, patch);
  return NULL;
}
