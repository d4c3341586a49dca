// SPDX-License-Identifier: 0BSD
#ifndef HUGEALIGN_FREESTANDING_H
#define HUGEALIGN_FREESTANDING_H

// For the embedded stub, which has no libc: what the kernel and the loader have to tell.

#include "../core.h"

#include <link.h>

// Compilers may call these two for structures. The volatile keeps them from calling themselves.
#define DROPPED_IF_UNUSED __attribute__((visibility("hidden"), section(".text.memory")))

DROPPED_IF_UNUSED void *memset(void *to, int byte, size_t size) {
  while (size--)
    ((volatile char *)to)[size] = (char)byte;
  return to;
}

DROPPED_IF_UNUSED void *memcpy(void *to, const void *from, size_t size) {
  while (size--)
    ((volatile char *)to)[size] = ((const char *)from)[size];
  return to;
}

OUT_OF_LINE static void use_program_headers(struct image *image, const uint64_t *auxv) {
  image->phdrs = (const Elf64_Phdr *)tagged_value(auxv, AT_PHDR, 0);
  image->phdr_count = tagged_value(auxv, AT_PHNUM, 0);
}

// Leaves IMAGE without headers unless there are some in the page at ADDRESS, which is readable.
OUT_OF_LINE static void use_headers_at(struct image *image, uint64_t address) {
  const Elf64_Ehdr *ehdr = (const Elf64_Ehdr *)address;
  if (ehdr->e_phoff == sizeof *ehdr && ehdr->e_phnum < 4096 / sizeof(Elf64_Phdr) - 1) {
    image->phdrs = (const Elf64_Phdr *)(ehdr + 1);
    image->phdr_count = ehdr->e_phnum;
  }
}

// The link address of the segment of TYPE, or 0.
OUT_OF_LINE static uint64_t segment_address(const struct image *image, uint32_t type) {
  for (size_t i = 0; i < image->phdr_count; i++)
    // NOLINTNEXTLINE(clang-analyzer-core.NullDereference): no AT_PHNUM comes without AT_PHDR
    if (image->phdrs[i].p_type == type)
      return image->phdrs[i].p_vaddr;
  return 0;
}

// The loader's list of objects, which it leaves in the program's dynamic table for debuggers.
static const struct link_map *first_link(const uint64_t *auxv) {
  struct image program;
  use_program_headers(&program, auxv);
  uint64_t headers = segment_address(&program, PT_PHDR);
  uint64_t dynamic = segment_address(&program, PT_DYNAMIC);
  if (!headers || !dynamic)
    return NULL;
  const uint64_t *table = (const uint64_t *)((uintptr_t)program.phdrs - headers + dynamic);
  const struct r_debug *debug = (const struct r_debug *)tagged_value(table, DT_DEBUG, 0);
  return debug ? debug->r_map : NULL;
}

// A link map has no program headers, only the place of the dynamic table, which confirms a guess.
static bool describe_link(struct object *object, const struct link_map *link,
                          const uint64_t *auxv) {
  object->name = link->l_name;
  object->image.bias = link->l_addr;
  if (!link->l_addr)
    use_program_headers(&object->image, auxv);
  else if (is_readable(link->l_addr))
    use_headers_at(&object->image, link->l_addr);
  return segment_address(&object->image, PT_DYNAMIC) == (uintptr_t)link->l_ld - link->l_addr;
}

// Whether glibc has loaded the library IMAGE. Only its loader adds the load address to the entries
// of the dynamic table.
static bool was_loaded_by_glibc(const struct image *image) {
  uint64_t dynamic = segment_address(image, PT_DYNAMIC);
  return dynamic && image->bias &&
         tagged_value((const uint64_t *)(image->bias + dynamic), DT_STRTAB, 0) >= image->bias;
}

#endif
