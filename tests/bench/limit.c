// SPDX-License-Identifier: MIT
//
// The benchmark's limit: a preloaded library that gives MADV_HUGEPAGE to all memory from the first
// byte, whatever that costs in RSS. It reads the headers of glibc's blocks, so it is not for use.

#include "huge_page.h"

#include <errno.h>
#include <linux/mman.h>
#include <malloc.h>
#include <stdbool.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

// With a top pad of this size, glibc makes all of a thread's arena writable at once.
#define ARENA ((uintptr_t)64 << 20)
#define PAGE 4096
#define IS_MMAPPED 2
#define IS_IN_THREAD_ARENA 4

// NOLINTBEGIN(bugprone-reserved-identifier)
extern char *__curbrk;
void *__libc_malloc(size_t), *__libc_calloc(size_t, size_t), *__libc_realloc(void *, size_t),
    *__libc_memalign(size_t, size_t);
// NOLINTEND(bugprone-reserved-identifier)

// malloc has written a header at TOUCHED, so that range is on small pages already.
static void advise(char *start, char *end, char *touched) {
  start -= (uintptr_t)start % PAGE;
  madvise(start, end - start, MADV_HUGEPAGE);
  madvise(touched - (uintptr_t)touched % HUGE_PAGE, HUGE_PAGE, MADV_COLLAPSE);
}

static char *heap_start, *heap_end;

static void start_once(void) {
  if (heap_start)
    return;
  heap_start = aligned_up(sbrk(0));
  brk(heap_start);
  mallopt(M_TOP_PAD, ARENA);
}

static void *advised(char *block) {
  static char *arenas[1024];
  if (!block)
    return NULL;
  size_t header = ((size_t *)block)[-1];
  char *end = block - 2 * sizeof header + (header & ~(size_t)7);
  if (header & IS_MMAPPED) {
    advise(block - 2 * sizeof header, end, block);
  } else if (header & IS_IN_THREAD_ARENA) {
    char *arena = block - (uintptr_t)block % ARENA;
    char **known = &arenas[(uintptr_t)arena / ARENA % 1024];
    if (*known != arena)
      advise(*known = arena, arena + ARENA, arena);
  } else if (heap_end != __curbrk) {
    advise(heap_start, heap_end = __curbrk, end);
  }
  return block;
}

void *malloc(size_t size) {
  start_once();
  return advised(__libc_malloc(size));
}

void *calloc(size_t count, size_t size) {
  start_once();
  return advised(__libc_calloc(count, size));
}

void *realloc(void *block, size_t size) {
  start_once();
  return advised(__libc_realloc(block, size));
}

int posix_memalign(void **block, size_t alignment, size_t size) {
  start_once();
  *block = advised(__libc_memalign(alignment, size));
  return *block ? 0 : ENOMEM;
}

static char *kernel_mmap(void *hint, size_t size, long protection, long flags, long fd, off_t at) {
  // NOLINTNEXTLINE(performance-no-int-to-ptr)
  return (char *)syscall(SYS_mmap, hint, size, protection, flags, fd, at);
}

void *mmap(void *hint, size_t size, int protection, int flags, int fd, off_t offset) {
  bool is_heap = (flags & (MAP_ANONYMOUS | MAP_SHARED | MAP_STACK)) == MAP_ANONYMOUS;
  if (is_heap && !hint && size >= HUGE_PAGE) {
    char *room = kernel_mmap(NULL, size + HUGE_PAGE - PAGE, PROT_NONE, flags, -1, 0);
    if (room != MAP_FAILED && !munmap(room, size + HUGE_PAGE - PAGE))
      hint = aligned_up(room);
  }
  char *mapping = kernel_mmap(hint, size, protection, flags, fd, offset);
  if (is_heap && mapping != MAP_FAILED)
    madvise(mapping, size, MADV_HUGEPAGE);
  return mapping;
}

void *mmap64(void *, size_t, int, int, int, off64_t) __attribute__((alias("mmap")));
