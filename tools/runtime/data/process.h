// SPDX-License-Identifier: 0BSD
#ifndef HUGEALIGN_DATA_PROCESS_H
#define HUGEALIGN_DATA_PROCESS_H

// What is settled at the start, and the functions to which our wrappers pass their calls.

#include "../system/sys.h"
#include "settings.h"
#include "tuning.h"

#include <sys/types.h>

#undef mmap64 // musl's headers make it another name for mmap

#define LOAD(variable) __atomic_load_n(&(variable), __ATOMIC_ACQUIRE)
#define STORE(variable, value) __atomic_store_n(&(variable), value, __ATOMIC_RELEASE)
#define EXCHANGE(variable, value) __atomic_exchange_n(&(variable), value, __ATOMIC_SEQ_CST)
#define REPLACE(variable, expected, value)                                                         \
  __atomic_compare_exchange_n(&(variable), &(expected), value, false, __ATOMIC_ACQ_REL,            \
                              __ATOMIC_ACQUIRE)

#ifndef PER_THREAD
#define PER_THREAD _Thread_local
#endif

#define READ_WRITE (PROT_READ | PROT_WRITE)

static struct {
  bool has_heap, has_shared; // set last, when the rest is valid
  struct data_settings settings;
  uint64_t base_page, window; // a window is the size of a huge page, and aligned to it
  uint64_t first_stack;       // a page of the first thread's stack
  bool malloc_is_glibcs;
  bool has_backed_off; // since huge pages cost more than they saved

  // What the program has been seen to do.
  bool is_sandboxed;     // any system call of ours may kill it
  bool uses_userfaultfd; // and so counts on pages that nobody has touched to be missing
  bool has_refused_thp;  // for some range, by MADV_NOHUGEPAGE
  bool frees_lazily;     // by MADV_FREE, in more places than we can record
} process;

// Each is the definition that the program would call without us.
static struct {
  void *(*mmap)(void *, size_t, int, int, int, off_t);
  void *(*mmap64)(void *, size_t, int, int, int, off_t);
  void *(*mremap)(void *, size_t, size_t, int, ...);
  int (*munmap)(void *, size_t);
  int (*madvise)(void *, size_t, int);
  void *(*shmat)(int, const void *, int);
  int (*mlockall)(int);
  int (*prctl)(int, ...);
  long (*syscall)(long, ...);
  void *(*sbrk)(intptr_t);
  void *(*malloc)(size_t);
  void *(*calloc)(size_t, size_t);
  void *(*realloc)(void *, size_t);
  void *(*memalign)(size_t, size_t);
  void *(*aligned_alloc)(size_t, size_t);
  int (*posix_memalign)(void **, size_t, size_t);
  void (*free)(void *);
  int (*mallopt)(int, int);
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

// Returns whether none is left. Threads may lose each other's counts, which only makes that later.
static inline bool counts_down(int64_t *count) {
  int64_t left = LOAD(*count) - 1;
  STORE(*count, left);
  return left <= 0;
}

// Without the tag that aarch64 allows in the top byte.
static inline uint64_t address_of(const void *pointer) {
  return (uintptr_t)pointer << 8 >> 8;
}

static inline struct range pages_at(const void *start, uint64_t size) {
  return (struct range){align_down(address_of(start), process.base_page),
                        align_up(address_of(start) + size, process.base_page)};
}

// The windows that lie wholly within RANGE. May be empty.
static inline struct range whole_windows(struct range range) {
  uint64_t start = align_up(range.start, process.window);
  return (struct range){start, max_u64(start, align_down(range.end, process.window))};
}

// A range of pages in one word, so that threads can share it without a lock. The word is 0 for a
// range that is empty, lies above 256 TiB, or has 1 TiB or more.
static inline uint64_t pack_range(struct range range) {
  bool fits = range_size(range) && !(range.start >> 48) && !(range_size(range) >> 40);
  return fits ? range.start << 16 | range_size(range) >> 12 : 0;
}

static inline struct range unpack_range(uint64_t word) {
  return range_at(word >> 28 << 12, word << 36 >> 24);
}

#endif
