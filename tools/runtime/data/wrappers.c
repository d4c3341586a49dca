// SPDX-License-Identifier: 0BSD
//
// The calls that we stand in front of. Each goes on to the next definition in line, and returns
// what that returns, with its errno.

#include "wrappers.h"

#include "break.h"
#include "glibc.h"
#include "ledger.h"
#include "log.h"
#include "private.h"
#include "rebind.h"
#include "shared.h"

#include <stdarg.h>

void find_next_calls(const struct link_map *from) {
#define FIND(name) STORE(next.name, (__typeof__(next.name))find_definition(from, #name).address);
  FIND(free)
  FOR_EACH_MAPPING_CALL(FIND)
  FOR_EACH_SEGMENT_CALL(FIND)
  FOR_EACH_MALLOC_CALL(FIND)
#undef FIND
}

static bool is_active(void) {
  return LOAD(process.treats_heap) || LOAD(process.treats_shared);
}

static void *wrap_map_call(struct map_call call) {
  if (LOAD(process.treats_heap) && is_heap_request(call))
    return map_private(call);
  if (!is_active())
    return pass_on(call);
  if (call.flags & MAP_FIXED && call.size >= process.window)
    sample_for_log();
  if (call.flags & MAP_FIXED)
    forget(pages_at(call.hint, call.size));
  return LOAD(process.treats_shared) && is_shared_request(call) ? map_shared(call) : pass_on(call);
}

static void *wrap_mmap(void *hint, size_t size, int prot, int flags, int fd, off_t offset) {
  prepare_wrappers(true);
  return wrap_map_call((struct map_call){next.mmap, hint, size, prot, flags, fd, offset});
}

// musl has only the one name.
static void *wrap_mmap64(void *hint, size_t size, int prot, int flags, int fd, off_t offset) {
  prepare_wrappers(true);
  return wrap_map_call((struct map_call){next.mmap64 ? next.mmap64 : next.mmap, hint, size, prot,
                                         flags, fd, offset});
}

static int wrap_munmap(void *start, size_t size) {
  prepare_wrappers(false);
  if (is_active()) {
    if (size >= SMALLEST_PIECE)
      sample_for_log();
    forget(pages_at(start, size));
  }
  return next.munmap(start, size);
}

static void *wrap_mremap(void *start, size_t old_size, size_t size, int flags, ...) {
  va_list more;
  va_start(more, flags);
  void *target = flags & ~MREMAP_MAYMOVE ? va_arg(more, void *) : NULL;
  va_end(more);
  prepare_wrappers(false);
  if (!LOAD(process.treats_heap))
    return next.mremap(start, old_size, size, flags, target);
  struct range old = pages_at(start, old_size);
  enum origin origin = origin_of(old);
  if (flags & MREMAP_FIXED)
    forget(pages_at(target, size));
  void *moved = next.mremap(start, old_size, size, flags, target);
  if (moved != MAP_FAILED) {
    record(whole_windows(old), UNSEEN);
    if (size >= process.window)
      notice_resized(origin, pages_at(moved, size));
  }
  return moved;
}

static int wrap_mprotect(void *start, size_t size, int prot) {
  prepare_wrappers(false);
  if (LOAD(process.treats_heap) && prot == PROT_NONE)
    notice_guard(pages_at(start, size));
  return next.mprotect(start, size, prot);
}

static int wrap_madvise(void *start, size_t size, int advice) {
  prepare_wrappers(false);
  if (LOAD(process.treats_heap) && advice == MADV_NOHUGEPAGE) {
    record(pages_at(start, size), REFUSED);
    STORE(program_has_refused, true);
  } else if (is_active() && advice == MADV_DONTNEED && size >= SMALLEST_PIECE) {
    sample_for_log();
  }
  return next.madvise(start, size, advice);
}

static void *move_break(__typeof__(next.sbrk) function, intptr_t change) {
  void *old_break = function(change);
  if (change && LOAD(process.treats_heap))
    follow_break();
  return old_break;
}

static void *wrap_sbrk(intptr_t change) {
  prepare_wrappers(true);
  return move_break(next.sbrk, change);
}

static void *wrap___sbrk(intptr_t change) {
  prepare_wrappers(true);
  return move_break(next.__sbrk, change);
}

INTERNAL void *wrap_shmat(int id, const void *address, int flags) {
  prepare_wrappers(true);
  return LOAD(process.treats_shared) ? attach_segment(id, address, flags)
                                     : next.shmat(id, address, flags);
}

INTERNAL int wrap_shmdt(const void *address) {
  prepare_wrappers(false);
  if (LOAD(process.treats_shared)) {
    sample_for_log();
    forget_segment(address);
  }
  return next.shmdt(address);
}

// malloc is too hot for more than a subtraction and a jump. A thread looks at one block for each
// 64 KiB that it allocates, which is twice for each step of glibc's heap. It starts at 0, so the
// quick way is taken only once "next" is filled in.
#define BYTES_BETWEEN_LOOKS (64 << 10)
static PER_THREAD size_t bytes_until_look;

static inline __attribute__((always_inline)) bool passes_unseen(size_t size) {
  if (__builtin_expect(size >= bytes_until_look, 0))
    return false;
  bytes_until_look -= size;
  return true;
}

// Another allocator has no use for these wrappers, and a sanitizer should not see their frames.
static bool wants_look(void) {
  prepare_wrappers(false);
  bool is_wanted = LOAD(process.treats_heap) && process.malloc_is_glibcs;
  bytes_until_look = is_active() && !is_wanted ? SIZE_MAX : BYTES_BETWEEN_LOOKS;
  return is_wanted;
}

static void *after_look(void *block) {
  int saved_errno = errno;
  inspect_block(block);
  errno = saved_errno;
  return block;
}

OUT_OF_LINE static void *slow_malloc(size_t size) {
  return wants_look() ? after_look(next.malloc(size)) : next.malloc(size);
}

static void *wrap_malloc(size_t size) {
  return passes_unseen(size) ? next.malloc(size) : slow_malloc(size);
}

OUT_OF_LINE static void *slow_calloc(size_t count, size_t size) {
  return wants_look() ? after_look(next.calloc(count, size)) : next.calloc(count, size);
}

static void *wrap_calloc(size_t count, size_t size) {
  return passes_unseen(count * size) ? next.calloc(count, size) : slow_calloc(count, size);
}

OUT_OF_LINE static void *slow_realloc(void *block, size_t size) {
  if (!wants_look())
    return next.realloc(block, size);
  return range_size(own_mapping_of(block)) ? resize_own_mapping(block, size)
                                           : after_look(next.realloc(block, size));
}

static void *wrap_realloc(void *block, size_t size) {
  return passes_unseen(size) ? next.realloc(block, size) : slow_realloc(block, size);
}

static void *wrap_memalign(size_t alignment, size_t size) {
  if (passes_unseen(size) || !wants_look())
    return next.memalign(alignment, size);
  return after_look(next.memalign(alignment, size));
}

static void *wrap_aligned_alloc(size_t alignment, size_t size) {
  if (passes_unseen(size) || !wants_look())
    return next.aligned_alloc(alignment, size);
  return after_look(next.aligned_alloc(alignment, size));
}

static int wrap_posix_memalign(void **block, size_t alignment, size_t size) {
  if (passes_unseen(size) || !wants_look())
    return next.posix_memalign(block, alignment, size);
  int error = next.posix_memalign(block, alignment, size);
  if (!error)
    after_look(*block);
  return error;
}

static void wrap_free(void *block) {
  static PER_THREAD unsigned count;
  if (++count % 4096 == 0 || size_of_block(block) >= BYTES_BETWEEN_LOOKS)
    sample_for_log();
  next.free(block);
}

void watch_free(void) {
  if (find_definition(first_object(), "free").address == (void *)next.free)
    rebind(&(struct rebinding){"free", (void *)next.free, (void *)wrap_free}, 1);
}
