// SPDX-License-Identifier: 0BSD
#ifndef HUGEALIGN_STARTABLE_H
#define HUGEALIGN_STARTABLE_H

// Layouts that a linker or a rewriter may produce without a word, and that cannot start. Both
// hugealign-check and the drop-in's gate ask these. IMAGE is at its link addresses.

#include "windows.h"

// The first address of RELRO that no segment maps, or 0. The loader rounds both ends down, and dies
// if mprotect meets a hole.
static inline uint64_t hole_in_relro(const struct image *image, const Elf64_Phdr *relro) {
  struct range rest = {align_down(relro->p_vaddr, image->base_page),
                       align_down(relro->p_vaddr + relro->p_memsz, image->base_page)};
  for (size_t i = 0; i < image->phdr_count; i++) {
    struct range pages = pages_within(image, &image->phdrs[i], rest);
    if (pages.start == rest.start)
      rest.start = pages.end;
  }
  return rest.start < rest.end ? rest.start : 0;
}

// Only root may map the lowest addresses, and null pointers would no longer fault.
static inline bool starts_at_address_zero(const struct image *image, const Elf64_Ehdr *ehdr) {
  return ehdr->e_type == ET_EXEC && image_span(image).start == 0;
}

// Where two segments share a page, the later one is mapped over the earlier.
static inline bool is_executable_at(const struct image *image, uint64_t address) {
  bool executable = false;
  for (size_t i = 0; i < image->phdr_count; i++)
    if (range_has(pages_within(image, &image->phdrs[i], ANYWHERE), address))
      executable = is_code(&image->phdrs[i]);
  return executable;
}

// For a program. On three machines the entry point is a function descriptor, which is data.
static inline bool enters_outside_code(const struct image *image, const Elf64_Ehdr *ehdr) {
  if (ehdr->e_machine == EM_IA_64 || ehdr->e_machine == EM_PARISC ||
      (ehdr->e_machine == EM_PPC64 && (ehdr->e_flags & 3) != 2))
    return false;
  return !is_executable_at(image, ehdr->e_entry);
}

// patchelf 0.14 moves .init, or .text, to a writable segment if that follows the program headers.
static inline bool is_stranded_code(const struct image *image, const Elf64_Shdr *section) {
  uint64_t kind = section->sh_flags & (SHF_ALLOC | SHF_EXECINSTR | SHF_WRITE);
  return kind == (SHF_ALLOC | SHF_EXECINSTR) && section->sh_type == SHT_PROGBITS &&
         section->sh_size &&
         !(is_executable_at(image, section->sh_addr) &&
           is_executable_at(image, section->sh_addr + section->sh_size - 1));
}

#endif
