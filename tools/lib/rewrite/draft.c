// SPDX-License-Identifier: MIT

#include "draft.h"

#include "lib/base/memory.h"
#include "lib/elf/predict.h"

#include <endian.h>
#include <stdlib.h>
#include <string.h>

// A segment that holds the ELF header stays at offset 0, so its address limits the alignment.
static uint64_t choose_load_align(const struct elf_file *input, uint64_t page_size) {
  struct image image = {input->phdrs, input->phdr_count, 0, ASSUMED_BASE_PAGE, page_size, {0, 0}};
  uint64_t align = max_u64(page_size, load_alignment(&image));
  const GElf_Phdr *first = find_segment(input, PT_LOAD);
  return first->p_offset == 0 && first->p_vaddr % align ? 0 : align;
}

void start_draft(struct draft *draft, const struct elf_file *input, uint64_t page_size) {
  *draft = (struct draft){
      .input = input,
      .page_size = page_size,
      .load_align = choose_load_align(input, page_size),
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
  for (size_t i = 0; i < draft->piece_count; i++)
    free(draft->pieces[i].bytes);
  for (size_t i = 0; i < draft->edit_count; i++)
    free(draft->edits[i].bytes);
  free(draft->pieces);
  free(draft->edits);
  free(draft->phdrs);
  free(draft->shdrs);
  free(draft->new_names);
}

void add_piece(struct draft *draft, uint64_t to, uint64_t from, uint64_t size, const void *bytes) {
  draft->pieces = with_one_more(draft->pieces, draft->piece_count, sizeof *draft->pieces);
  draft->pieces[draft->piece_count++] =
      (struct piece){to, from, size, bytes ? duplicate(bytes, size, 0) : NULL};
}

void add_edit(struct draft *draft, uint64_t from, const void *bytes, uint64_t size) {
  draft->edits = with_one_more(draft->edits, draft->edit_count, sizeof *draft->edits);
  draft->edits[draft->edit_count++] = (struct edit){from, size, duplicate(bytes, size, 0)};
}

void add_number_edit(struct draft *draft, uint64_t from, uint64_t value) {
  value = htole64(value);
  add_edit(draft, from, &value, sizeof value);
}

void add_section(struct draft *draft, const char *name, GElf_Shdr section) {
  size_t size = strlen(name) + 1;
  section.sh_name = draft->input->section_names->d_size + draft->new_names_size;
  draft->new_names = allocated(realloc(draft->new_names, draft->new_names_size + size));
  memcpy(draft->new_names + draft->new_names_size, name, size);
  draft->new_names_size += size;
  draft->shdrs[draft->ehdr.e_shnum++] = section;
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
