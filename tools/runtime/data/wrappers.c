// SPDX-License-Identifier: 0BSD
//
// The calls that we stand in front of. Each goes on to the next definition in line, and returns
// what that returns, with its errno.

#include <stdarg.h>
#include <sys/prctl.h>

// For each NAME there is wrap_NAME(), and a member of "next".
#define FOR_EACH_KERNEL_CALL(X)                                                                    \
  X(mmap) X(mmap64) X(mremap) X(munmap) X(madvise) X(shmat) X(mlockall) X(prctl) X(syscall)
#define FOR_EACH_MALLOC_CALL(X)                                                                    \
  X(malloc) X(calloc) X(realloc) X(memalign) X(aligned_alloc) X(posix_memalign) X(free) X(mallopt)

// Each way in defines this. It is called at the start of a wrapper, which may be before any
// constructor has run, and must see to "next". MAY_START is false where the caller may be the
// loader.
static void prepare_wrappers(bool may_start);

// Fills in "next" from FROM and the objects behind it.
static void find_next_calls(const struct link_map *from) {
#define FIND(name) STORE(next.name, (__typeof__(next.name))find_definition(from, #name).address);
  FIND(sbrk)
  FOR_EACH_KERNEL_CALL(FIND)
  FOR_EACH_MALLOC_CALL(FIND)
#undef FIND
}

static bool is_active(void) {
  return LOAD(process.has_heap) || LOAD(process.has_shared);
}

static void notice_unmapping(struct range range) {
  notice_leaving(range);
  forget_advice(range);
  cut_from_record(&lazily_freed, range, false);
}

// V8 asks for each piece of its heap at a random address. Without the hints they lie together.
static bool is_to_be_packed(struct map_call call) {
  return process.settings.pack && (call.flags & ~MAP_NORESERVE) == PRIVATE_ANONYMOUS &&
         call.size < process.window;
}

static void *wrap_map_call(struct map_call call) {
  if (is_to_be_packed(call))
    call.hint = NULL;
  if (!is_active())
    return pass_on(call);
  sweep_if_due();
  if (call.flags & MAP_FIXED)
    notice_unmapping(pages_at(call.hint, call.size));
  int kind = call.flags & (MAP_TYPE | MAP_ANONYMOUS);
  if (kind == PRIVATE_ANONYMOUS && process.has_heap)
    return map_private(call);
  bool is_shared = kind == (MAP_SHARED | MAP_ANONYMOUS) && process.has_shared;
  return is_shared ? map_shared(call) : pass_on(call);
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
  if (is_active() && address_of(start) % process.base_page == 0)
    notice_unmapping(pages_at(start, size));
  return next.munmap(start, size);
}

static void *wrap_mremap(void *start, size_t old_size, size_t size, int flags, ...) {
  va_list more;
  va_start(more, flags);
  void *target = flags & ~MREMAP_MAYMOVE ? va_arg(more, void *) : NULL;
  va_end(more);
  prepare_wrappers(false);
  if (!LOAD(process.has_heap))
    return next.mremap(start, old_size, size, flags, target);
  struct range old = pages_at(start, old_size);
  if (flags & ~(MREMAP_MAYMOVE | MREMAP_FIXED)) // MREMAP_DONTUNMAP purges the old range
    withdraw_advice(old);
  bool was_advised = take_advice_along(old);
  int saved_errno = errno;
  void *moved = next.mremap(start, old_size, size, flags, target);
  if (moved == MAP_FAILED && errno == EFAULT) {
    struct sys_result result =
        remap_in_pieces(old, align_up(size, process.base_page), flags, address_of(target));
    errno = result.error ? result.error : saved_errno;
    moved = result.error ? MAP_FAILED : (void *)result.value;
  }
  if (moved != MAP_FAILED && moved != start) // a mapping moves with its flags
    move_withdrawn(old, pages_at(moved, size));
  notice_resized(old, moved == MAP_FAILED ? old : pages_at(moved, size), was_advised);
  return moved;
}

static void notice_advice(const void *start, size_t size, int advice) {
  if (!is_active())
    return;
  struct range range = pages_at(start, size);
  if (advice == MADV_NOHUGEPAGE)
    STORE(process.has_refused_thp, true);
  if (advice == MADV_FREE && !LOAD(process.frees_lazily) &&
      visit_record(&lazily_freed, range, 0) < range_size(range) &&
      !add_to_record(&lazily_freed, range))
    STORE(process.frees_lazily, true);
  if (advice == MADV_HUGEPAGE || advice == MADV_NOHUGEPAGE)
    forget_advice(range);
  if (advice == MADV_DONTNEED || advice == MADV_FREE || advice == LINUX_MADV_DONTNEED_LOCKED ||
      advice == LINUX_MADV_PAGEOUT) {
    withdraw_advice((struct range){align_down(range.start, process.window),
                                   align_up(range.end, process.window)});
    notice_leaving(range);
  }
}

static int wrap_madvise(void *start, size_t size, int advice) {
  prepare_wrappers(false);
  notice_advice(start, size, advice);
  if (advice != LINUX_MADV_COLLAPSE)
    return next.madvise(start, size, advice);
  visit_record(&withdrawn, range_at(address_of(start), size), MADV_HUGEPAGE);
  int result = next.madvise(start, size, advice);
  visit_record(&withdrawn, range_at(address_of(start), size), MADV_NOHUGEPAGE);
  return result;
}

static void *wrap_shmat(int id, const void *address, int flags) {
  prepare_wrappers(true);
  return (LOAD(process.has_shared) ? attach_segment : next.shmat)(id, address, flags);
}

// Locking would make the padding resident.
static int wrap_mlockall(int flags) {
  prepare_wrappers(true);
  end_top_pad();
  drop_top_pad();
  return next.mlockall(flags);
}

static void end_advice(void) {
  end_top_pad();
  withdraw_advice(ANYWHERE);
}

// No system call can tell whether a filter is there without the risk of being killed by it.
static void notice_sandbox(void) {
  if (!LOAD(process.is_sandboxed))
    log_line("the program may install a seccomp filter, so no more huge pages are asked for");
  fall_silent();
  end_advice();
}

static void notice_prctl(long option) {
  if (option == PR_SET_NO_NEW_PRIVS || option == PR_SET_SECCOMP)
    notice_sandbox();
}

// As libc does, these two pass on whatever is in the place of each possible argument.
static int wrap_prctl(int option, ...) {
  va_list more;
  va_start(more, option);
  long a = va_arg(more, long), b = va_arg(more, long), c = va_arg(more, long),
       d = va_arg(more, long);
  va_end(more);
  prepare_wrappers(false);
  notice_prctl(option);
  return next.prctl(option, a, b, c, d);
}

static long wrap_syscall(long number, ...) {
  va_list more;
  va_start(more, number);
  long a = va_arg(more, long), b = va_arg(more, long), c = va_arg(more, long),
       d = va_arg(more, long), e = va_arg(more, long), f = va_arg(more, long);
  va_end(more);
  prepare_wrappers(false);
  if (number == SYS_seccomp)
    notice_sandbox();
  else if (number == SYS_prctl)
    notice_prctl((int)a);
  else if (number == SYS_madvise)
    notice_advice((void *)a, b, (int)c);
  else if (number == SYS_userfaultfd && !EXCHANGE(process.uses_userfaultfd, true))
    end_advice();
  return next.syscall(number, a, b, c, d, e, f);
}

static int wrap_mallopt(int setting, int value) {
  prepare_wrappers(true);
  notice_mallopt(setting);
  return next.mallopt ? next.mallopt(setting, value) : 0;
}

// It starts at 0, so the quick way is taken only once "next" is filled in.
static PER_THREAD size_t bytes_until_look;

static inline __attribute__((always_inline)) bool passes_unseen(size_t size) {
  if (__builtin_expect(size >= bytes_until_look, 0))
    return false;
  bytes_until_look -= size;
  return true;
}

// Returns whether the block is of interest. Another allocator shows its memory to mmap.
static bool take_look(void) {
  prepare_wrappers(false);
  if (!bytes_until_look || LOAD(has_ended_padding)) // glibc would pad a new thread's arena too
    drop_top_pad();
  bytes_until_look = BYTES_BETWEEN_LOOKS;
  if (is_active())
    sweep_if_due();
  return LOAD(process.malloc_is_glibcs);
}

static void *noticed(void *block, size_t size) {
  notice_block(block, size);
  if (process.settings.log && size <= BYTES_BETWEEN_LOOKS)
    sample_for_log();
  return block;
}

OUT_OF_LINE static void *slow_malloc(size_t size) {
  return take_look() ? noticed(next.malloc(size), size) : next.malloc(size);
}

static void *wrap_malloc(size_t size) {
  return passes_unseen(size) ? next.malloc(size) : slow_malloc(size);
}

OUT_OF_LINE static void *slow_calloc(size_t count, size_t size) {
  return take_look() ? noticed(next.calloc(count, size), count * size) : next.calloc(count, size);
}

static void *wrap_calloc(size_t count, size_t size) {
  return passes_unseen(count * size) ? next.calloc(count, size) : slow_calloc(count, size);
}

OUT_OF_LINE static void *slow_realloc(void *block, size_t size) {
  return take_look() ? resize_block(block, size) : next.realloc(block, size);
}

static void *wrap_realloc(void *block, size_t size) {
  return passes_unseen(size) && !is_known_block(block) ? next.realloc(block, size)
                                                       : slow_realloc(block, size);
}

static void *wrap_memalign(size_t alignment, size_t size) {
  if (passes_unseen(size) || !take_look())
    return next.memalign(alignment, size);
  return noticed(next.memalign(alignment, size), size);
}

static void *wrap_aligned_alloc(size_t alignment, size_t size) {
  if (passes_unseen(size) || !take_look())
    return next.aligned_alloc(alignment, size);
  return noticed(next.aligned_alloc(alignment, size), size);
}

static int wrap_posix_memalign(void **block, size_t alignment, size_t size) {
  if (passes_unseen(size) || !take_look())
    return next.posix_memalign(block, alignment, size);
  int error = next.posix_memalign(block, alignment, size);
  if (!error)
    noticed(*block, size);
  return error;
}

OUT_OF_LINE static void slow_free(void *block) {
  prepare_wrappers(false);
  notice_free(block);
  next.free(block);
}

static void wrap_free(void *block) {
  void (*function)(void *) = LOAD(next.free);
  (function && !is_known_block(block) ? function : slow_free)(block);
}
