// SPDX-License-Identifier: MIT
//
// Preloaded into PostgreSQL for the parts shared, heap and rodata.

#include "huge_parts.h"

#include <link.h>
#include <malloc.h>
#include <pthread.h>

#define HEAP_SIZE (2 * HUGE_PAGE) // more than a backend of pgbench uses

static char *heap;

void *mmap(void *address, size_t size, int prot, int flags, int fd, off_t offset) {
  if (flags != (MAP_SHARED | MAP_ANONYMOUS) || size < HUGE_PAGE)
    return raw_mmap(address, size, prot, flags, fd, offset);
  char *start = aligned_up(reserve(size + HUGE_PAGE));
  start = raw_mmap(start, size, prot, flags | MAP_FIXED, fd, offset);
  if (is_wanted("shared"))
    make_huge(start, size);
  return start;
}

// After fork, since a backend's first write would split an inherited huge page.
static void make_heap_huge(void) {
  make_huge(heap, HEAP_SIZE);
}

// The stub leaves a window alone if one of its pages is modified.
static int keep_rodata_small(struct dl_phdr_info *program, size_t size, void *unused) {
  (void)size;
  (void)unused;
  const ElfW(Phdr) *code = program->dlpi_phdr;
  while (code->p_type != PT_LOAD || !(code->p_flags & PF_X))
    code++;
  char *page = (char *)(program->dlpi_addr + code[1].p_vaddr);
  mprotect(page, 1, PROT_READ | PROT_WRITE);
  madvise(page, 1, POPULATE_WRITE);
  mprotect(page, 1, PROT_READ);
  return 1;
}

__attribute__((constructor)) static void start(void) {
  heap = aligned_up(sbrk(0));
  brk(heap);
  mallopt(M_TOP_PAD, HEAP_SIZE);
  if (is_wanted("heap"))
    pthread_atfork(NULL, NULL, make_heap_huge);
  if (!is_wanted("rodata"))
    dl_iterate_phdr(keep_rodata_small, NULL);
}
