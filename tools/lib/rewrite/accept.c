// SPDX-License-Identifier: MIT
//
// Which inputs the rewriter takes on. The later steps move bytes by what the headers say, and trust
// them to agree with each other. A file whose headers do not is refused here, with the reason, and
// not by the verification after all the work.

#include "draft.h"
#include "lib/base/text.h"
#include "lib/elf/predict.h"

// Whether RANGE of the file has bytes of the ELF header or of a table of headers.
static bool is_over_headers(const struct elf_file *input, struct range range) {
  const GElf_Ehdr *ehdr = &input->ehdr;
  return overlap(range, range_at(0, sizeof(Elf64_Ehdr))) ||
         overlap(range, range_at(ehdr->e_phoff, input->phdr_count * sizeof(Elf64_Phdr))) ||
         overlap(range, range_at(ehdr->e_shoff, input->shdr_count * sizeof(Elf64_Shdr)));
}

static const char *check_sections(const struct elf_file *input) {
  if (input->shdr_count + SPARE_SECTIONS > MAX_SECTIONS)
    return format("it has more sections than the limit of %d", MAX_SECTIONS - SPARE_SECTIONS);
  if (input->shdr_count && input->shdrs[0].sh_type != SHT_NULL)
    return "it is damaged: section 0 is not empty";
  if (input->section_names && input->shdrs[input->ehdr.e_shstrndx].sh_type != SHT_STRTAB)
    return "it is damaged: its section names are not in a string table";
  uint64_t section_bytes = 0, size = input->status.st_size;
  for (size_t i = 0; i < input->shdr_count; i++) {
    const GElf_Shdr *s = &input->shdrs[i];
    if (has_bytes(s) &&
        (!fits_in(s->sh_offset, s->sh_size, size) || (section_bytes += s->sh_size) > size ||
         is_over_headers(input, range_at(s->sh_offset, s->sh_size))))
      return format("it is damaged: section %zu lies outside the file or over other contents", i);
    if (has_bytes(s) && is_loaded_section(input, s) && load_at(input, s->sh_addr) &&
        !maps_offset(input, s->sh_addr, s->sh_offset))
      return format("it is damaged: section %zu is not loaded where it says", i);
  }
  return NULL;
}

// For a segment other than a PT_LOAD. RELRO may span several, and its offset means nothing.
static bool is_where_it_says(const struct elf_file *input, const GElf_Phdr *p) {
  if (p->p_type == PT_GNU_RELRO || (!p->p_filesz && !is_read_by_loader(p)))
    return true;
  const GElf_Phdr *load = load_at(input, p->p_vaddr);
  return maps_offset(input, p->p_vaddr, p->p_offset) &&
         fits_in(p->p_vaddr - load->p_vaddr, p->p_filesz, load->p_filesz);
}

static const char *check_segments(const struct elf_file *input) {
  for (size_t i = 0; i < input->phdr_count; i++) {
    const GElf_Phdr *p = &input->phdrs[i];
    if (p->p_type != PT_LOAD) {
      if (!is_where_it_says(input, p))
        return format("it is damaged: segment %zu is not loaded where it says", i);
    } else if (p->p_vaddr + p->p_memsz > USER_SPACE_END || p->p_offset > USER_SPACE_END ||
               p->p_align > MAX_PAGE_SIZE) {
      return format("segment %zu lies outside the addresses of a program", i);
    } else if ((p->p_vaddr - p->p_offset) % ASSUMED_BASE_PAGE ||
               (p->p_align && !is_power_of_two(p->p_align))) {
      return format("it is damaged: no loader could map segment %zu", i);
    }
  }
  return NULL;
}

const char *accept_input(const struct elf_file *input) {
  const unsigned char *ident = input->ehdr.e_ident;
  if (ident[EI_CLASS] != ELFCLASS64 || ident[EI_DATA] != ELFDATA2LSB ||
      !find_architecture(input->ehdr.e_machine) ||
      (ident[EI_OSABI] != ELFOSABI_NONE && ident[EI_OSABI] != ELFOSABI_GNU))
    return "it is not for Linux on a supported architecture (x86-64 or aarch64)";
  const char *refusal = check_sections(input);
  return refusal ? refusal : check_segments(input);
}
