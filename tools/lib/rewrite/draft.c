// SPDX-License-Identifier: MIT

#include "draft.h"

#include "lib/base/memory.h"
#include "lib/base/scope.h"
#include "lib/elf/predict.h"

#include <endian.h>
#include <stdlib.h>
#include <string.h>

void start_draft(struct draft *draft, const struct elf_file *input, uint64_t page_size) {
  struct image image = {input->phdrs, input->phdr_count, 0, ASSUMED_BASE_PAGE, page_size, {0, 0}};
  uint64_t align = max_u64(page_size, load_alignment(&image));
  // A segment that holds the ELF header stays at offset 0, so its address limits the alignment.
  const GElf_Phdr *first = find_segment(input, PT_LOAD);
  *draft = (struct draft){
      .input = input,
      .page_size = page_size,
      .load_align = first->p_offset == 0 && first->p_vaddr % align ? 0 : align,
      .ehdr = input->ehdr,
      .phdrs = duplicate(input->phdrs, input->phdr_count * sizeof(GElf_Phdr),
                         SPARE_PROGRAM_HEADERS * sizeof(GElf_Phdr)),
      .shdrs = duplicate(input->shdrs, input->shdr_count * sizeof(GElf_Shdr),
                         SPARE_SECTIONS * sizeof(GElf_Shdr)),
      .header_area = range_at(input->ehdr.e_phoff, input->phdr_count * sizeof(Elf64_Phdr)),
  };
  draft->ehdr.e_shnum = input->shdr_count;
  for (size_t i = 0; i < input->phdr_count; i++) {
    const GElf_Phdr *p = &input->phdrs[i];
    if (p->p_type == PT_LOAD && p->p_filesz)
      add_piece(draft, p->p_vaddr, p->p_offset, p->p_filesz, NULL);
  }
}

void free_draft(struct draft *draft) {
  free(draft->pieces);
  free(draft->edits);
  free(draft->phdrs);
  free(draft->shdrs);
  free(draft->new_names);
}

void add_piece(struct draft *draft, uint64_t to, uint64_t from, uint64_t size, const void *bytes) {
  APPEND(draft->pieces, draft->piece_count,
         (struct piece){to, from, size, bytes ? scoped(duplicate(bytes, size, 0)) : NULL});
}

void add_edit(struct draft *draft, uint64_t from, const void *bytes, uint64_t size) {
  APPEND(draft->edits, draft->edit_count,
         (struct piece){0, from, size, scoped(duplicate(bytes, size, 0))});
}

void add_number_edit(struct draft *draft, uint64_t from, uint64_t value) {
  value = htole64(value);
  add_edit(draft, from, &value, sizeof value);
}

void add_section(struct draft *draft, const char *name, uint32_t type, uint64_t flags,
                 struct range addresses, uint64_t distance, uint64_t align) {
  draft->shdrs[draft->ehdr.e_shnum++] =
      (GElf_Shdr){.sh_name = draft->input->section_names->d_size + draft->new_names_size,
                  .sh_type = type,
                  .sh_flags = SHF_ALLOC | flags,
                  .sh_addr = addresses.start,
                  .sh_offset = addresses.start + distance,
                  .sh_size = range_size(addresses),
                  .sh_addralign = align};
  size_t size = strlen(name) + 1;
  draft->new_names = allocated(realloc(draft->new_names, draft->new_names_size + size));
  memcpy(draft->new_names + draft->new_names_size, name, size);
  draft->new_names_size += size;
}

void add_segment(struct draft *draft, GElf_Phdr segment) {
  size_t count = draft->ehdr.e_phnum++;
  size_t place = count;
  for (size_t i = 0; i < count; i++)
    if (draft->phdrs[i].p_type == segment.p_type)
      place = i + 1;
  memmove(&draft->phdrs[place + 1], &draft->phdrs[place], (count - place) * sizeof segment);
  draft->phdrs[place] = segment;
}
