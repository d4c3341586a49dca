// SPDX-License-Identifier: MIT
//
// An LD_AUDIT library for the part libc. All of libc is smaller than a huge page, so it has no
// window unless it is loaded with its data at the start of the next one, and nothing below it.

#include "huge_parts.h"

#include <link.h>
#include <stdio.h>

static char *window;

// The loader takes the highest hole that fits. So all others are plugged, and one is made.
static void steer(uintptr_t data_start, uintptr_t span) {
  char *room = reserve(3 * HUGE_PAGE + span);
  while (reserve(span) > room)
    continue;
  window = aligned_up(room);
  munmap(window + HUGE_PAGE - data_start, span);
}

unsigned la_version(unsigned version) {
  return version;
}

char *la_objsearch(const char *name, uintptr_t *cookie, unsigned flag) {
  (void)cookie;
  FILE *file = flag == LA_SER_CONFIG && strstr(name, "/libc.so") ? fopen(name, "re") : NULL;
  struct {
    ElfW(Ehdr) ehdr;
    ElfW(Phdr) phdrs[32];
  } head = {0};
  if (file) {
    fread(&head, sizeof head, 1, file);
    fclose(file);
  }
  uintptr_t page = getpagesize();
  for (const ElfW(Phdr) *p = head.phdrs; p < head.phdrs + head.ehdr.e_phnum; p++)
    if (p->p_type == PT_LOAD && p->p_flags & PF_W && p->p_vaddr < HUGE_PAGE)
      steer(p->p_vaddr & -page, (p->p_vaddr + p->p_memsz + page - 1) & -page);
  return (char *)name;
}

unsigned la_objopen(struct link_map *object, Lmid_t space, uintptr_t *cookie) {
  (void)space;
  (void)cookie;
  uintptr_t place = object->l_addr - (uintptr_t)window;
  if (!window || place >= HUGE_PAGE || !strstr(object->l_name, "/libc.so") || !is_wanted("libc"))
    return 0;
  char *copy = aligned_up(reserve(2 * HUGE_PAGE));
  mprotect(copy, HUGE_PAGE, PROT_READ | PROT_WRITE);
  make_huge(copy, HUGE_PAGE);
  memcpy(copy + place, window + place, HUGE_PAGE - place);
  __builtin___clear_cache(copy, copy + HUGE_PAGE);
  mprotect(copy, HUGE_PAGE, PROT_READ | PROT_EXEC);
  mremap(copy, HUGE_PAGE, HUGE_PAGE, MREMAP_MAYMOVE | MREMAP_FIXED, window);
  return 0;
}
