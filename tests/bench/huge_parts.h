// SPDX-License-Identifier: MIT
#ifndef HUGEALIGN_BENCH_HUGE_PARTS_H
#define HUGEALIGN_BENCH_HUGE_PARTS_H

// For the libraries that put the parts of a server named in HUGE_PARTS on huge pages. They lay out
// every part alike whether it is named or not, so that arms differ in the page size alone.

#include "huge_page.h"

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { POPULATE_WRITE = 23, COLLAPSE = 25 };

static inline bool is_wanted(const char *part) {
  const char *parts = getenv("HUGE_PARTS");
  return parts && strstr(parts, part);
}

static inline char *raw_mmap(void *address, size_t size, long prot, long flags, long fd,
                             off_t offset) {
  return (char *)syscall(SYS_mmap, address, size, prot, flags, fd, offset);
}

static inline char *reserve(size_t size) {
  return raw_mmap(NULL, size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
}

static inline void make_huge(char *start, size_t size) {
  madvise(start, size, POPULATE_WRITE);
  madvise(start, size, COLLAPSE);
}

#endif
