// SPDX-License-Identifier: 0BSD
#ifndef HUGEALIGN_FREESTANDING_H
#define HUGEALIGN_FREESTANDING_H

// For the embedded stub, which has no libc: what the kernel and the loader have to tell.

#include "core.h"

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

// The value for TAG in an auxiliary vector or a dynamic table, or ABSENT.
static uint64_t tagged_value(const uint64_t *pairs, uint64_t tag, uint64_t absent) {
  for (; *pairs; pairs += 2)
    if (*pairs == tag)
      return pairs[1];
  return absent;
}

static const uint64_t *auxv_behind(char *const *environment) {
  while (*environment++)
    continue;
  // unsetenv, which the loader itself calls for a setuid program, leaves more nulls behind.
  while (!*environment)
    environment++;
  return (const uint64_t *)environment;
}

static const char *value_if_ours(const char *variable) {
  for (const char *prefix = "HUGEALIGN="; *prefix;)
    if (*variable++ != *prefix++)
      return NULL;
  return variable;
}

// The kernel reads the signal set before it rejects the request, and so tells us without a fault.
static bool is_readable(uint64_t address) {
  return sys4(SYS_rt_sigprocmask, -1, address, 0, 8) == -EINVAL;
}

static void use_program_headers(struct image *image, const uint64_t *auxv) {
  image->phdrs = (const Elf64_Phdr *)tagged_value(auxv, AT_PHDR, 0);
  image->phdr_count = tagged_value(auxv, AT_PHNUM, 0);
}

// Leaves IMAGE without headers unless there are some in the first page at ADDRESS.
static void use_headers_at(struct image *image, uint64_t address) {
  const Elf64_Ehdr *ehdr = (const Elf64_Ehdr *)address;
  image->phdr_count = 0;
  if (is_readable(address) && ehdr->e_phoff == sizeof *ehdr &&
      ehdr->e_phnum < 4096 / sizeof(Elf64_Phdr) - 1) {
    image->phdrs = (const Elf64_Phdr *)(ehdr + 1);
    image->phdr_count = ehdr->e_phnum;
  }
}

// The link address of the segment of TYPE, or 0.
static uint64_t segment_address(const struct image *image, uint32_t type) {
  for (size_t i = 0; i < image->phdr_count; i++)
    if (image->phdrs[i].p_type == type)
      return image->phdrs[i].p_vaddr;
  return 0;
}

// A link map has no program headers, only the place of the dynamic table, which confirms a guess.
static bool describe_link(struct task *task, const struct link_map *link, const uint64_t *auxv) {
  task->name = link->l_name;
  task->image.bias = link->l_addr;
  if (link->l_addr) {
    use_headers_at(&task->image, link->l_addr);
  } else {
    use_program_headers(&task->image, auxv);
  }
  return segment_address(&task->image, PT_DYNAMIC) == (uintptr_t)link->l_ld - link->l_addr;
}

#endif
