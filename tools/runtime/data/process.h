// SPDX-License-Identifier: 0BSD
#ifndef HUGEALIGN_DATA_PROCESS_H
#define HUGEALIGN_DATA_PROCESS_H

// What is settled at the start, and the functions to which our wrappers pass their calls.

#include "../system/sys.h"
#include "settings.h"

#include <sys/types.h>

#undef mmap64 // musl's headers make it another name for mmap

#define LOAD(variable) __atomic_load_n(&(variable), __ATOMIC_ACQUIRE)
#define STORE(variable, value) __atomic_store_n(&(variable), value, __ATOMIC_RELEASE)
#define EXCHANGE(variable, value) __atomic_exchange_n(&(variable), value, __ATOMIC_ACQ_REL)
#define ADD(variable, value) __atomic_add_fetch(&(variable), value, __ATOMIC_ACQ_REL)
#define REPLACE(variable, expected, value)                                                         \
  __atomic_compare_exchange_n(&(variable), &(expected), value, false, __ATOMIC_ACQ_REL,            \
                              __ATOMIC_ACQUIRE)

#ifndef PER_THREAD
#define PER_THREAD _Thread_local
#endif

#define READ_WRITE (PROT_READ | PROT_WRITE)

struct usage {
  uint64_t faults, peak_resident;
};

static struct {
  bool treats_heap, treats_shared; // set last, when the rest is valid
  struct data_settings settings;
  uint64_t base_page, window; // a window is the size of a huge page, and aligned to it
  uint64_t first_stack;       // a page of the first thread's stack
  uint64_t spare;             // bytes of memory that were to spare
  struct usage usage_at_start;
  bool always_huge;       // transparent huge pages are set to "always"
  bool shmem_obeys;       // shmem_enabled gives huge pages on advice
  bool accounts_strictly; // vm.overcommit_memory is 2
  bool mmap_is_libcs;     // no other wrapper is behind ours
  bool malloc_is_glibcs;
} process;

// Each is the definition that the program would call without us.
static struct {
  void *(*mmap)(void *, size_t, int, int, int, off_t);
  void *(*mmap64)(void *, size_t, int, int, int, off_t);
  void *(*mremap)(void *, size_t, size_t, int, ...);
  int (*munmap)(void *, size_t);
  int (*mprotect)(void *, size_t, int);
  int (*madvise)(void *, size_t, int);
  void *(*sbrk)(intptr_t);
  void *(*__sbrk)(intptr_t);
  void *(*shmat)(int, const void *, int);
  int (*shmdt)(const void *);
  void *(*malloc)(size_t);
  void *(*calloc)(size_t, size_t);
  void *(*realloc)(void *, size_t);
  void *(*memalign)(size_t, size_t);
  void *(*aligned_alloc)(size_t, size_t);
  int (*posix_memalign)(void **, size_t, size_t);
  void (*free)(void *);
} next;

// One call of mmap or mmap64.
struct map_call {
  __typeof__(next.mmap) function;
  void *hint;
  size_t size;
  int prot, flags, fd;
  off_t offset;
};

static inline void *pass_on(struct map_call call) {
  return call.function(call.hint, call.size, call.prot, call.flags, call.fd, call.offset);
}

static inline struct range pages_at(const void *start, uint64_t size) {
  return range_at((uintptr_t)start, align_up(size, process.base_page));
}

// The windows that lie wholly within RANGE. May be empty.
static inline struct range whole_windows(struct range range) {
  uint64_t start = align_up(range.start, process.window);
  return (struct range){start, max_u64(start, align_down(range.end, process.window))};
}

#endif
