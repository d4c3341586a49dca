// SPDX-License-Identifier: 0BSD
#ifndef HUGEALIGN_DATA_WRAPPERS_H
#define HUGEALIGN_DATA_WRAPPERS_H

#include "symbols.h"

// For each NAME there is wrap_NAME(), and a member of "next". gperftools calls __sbrk.
#define FOR_EACH_MAPPING_CALL(X)                                                                   \
  X(mmap) X(mmap64) X(mremap) X(munmap) X(mprotect) X(madvise) X(sbrk) X(__sbrk)
#define FOR_EACH_MALLOC_CALL(X)                                                                    \
  X(malloc) X(calloc) X(realloc) X(memalign) X(aligned_alloc) X(posix_memalign)
#define FOR_EACH_SEGMENT_CALL(X) X(shmat) X(shmdt)

// Fills in "next" from FROM and the objects behind it.
INTERNAL void find_next_calls(const struct link_map *from);

// Each way in defines this. It is called at the start of a wrapper, which may be before any
// constructor has run, and must see to "next". MAY_START is false where the caller may be the
// loader.
static void prepare_wrappers(bool may_start);

// Wraps free, for the log alone.
INTERNAL void watch_free(void);

#endif
