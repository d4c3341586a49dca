// SPDX-License-Identifier: MIT

#include "patch.h"

#include "lib/base/text.h"
#include "runtime/plan/note.h"
#include "stubs.h"

#include <stdio.h>
#include <string.h>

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

// --options replaces what the file has, --widen only adds to it.
static const char *choose_options(const struct patch_request *request, const struct stub *stub) {
  const char *options = request->options ? request->options : stub->options;
  if (!request->widen || options_from(options).widen)
    return options;
  return options && *options ? format("%s,widen", options) : "widen";
}

static const char *provide_stub(const struct patch_request *request, struct patch *patch) {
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

const char *prepare_patch(const struct patch_request *request, const struct elf_file *input,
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

const char *write_patch(const struct patch *patch, int fd) {
  const char *error = write_draft(&patch->draft, fd);
  return error ? error : verify_output(&patch->draft, fd, patch->options);
}
