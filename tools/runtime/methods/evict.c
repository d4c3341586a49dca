// SPDX-License-Identifier: 0BSD
//
// Emptying a window of the page cache, so that the next fault can read it as one huge page.
// That takes two calls: one unmaps the pages, one drops those that nobody maps. If this code is
// in the window, merely returning from the first call maps some of them again. Both calls are then
// made by a few instructions on an anonymous page.

#define STUB_REACH UINT64_C(65536) // all of the stub is this close to any of its functions

// As arch_two_syscalls() reads them.
struct call {
  uint64_t number, arguments[4];
};

static int make_calls_from_here(void *argument) {
  const struct call *calls = argument;
  int error = 0;
  for (const struct call *call = calls; call < calls + 2; call++)
    error = sys_call(call->number, call->arguments[0], call->arguments[1], call->arguments[2],
                     call->arguments[3])
                .error;
  return error;
}

static bool make_calls_from_elsewhere(const struct call calls[2]) {
  struct range code = arch_two_syscalls();
  struct sys_result page =
      sys_mmap(range_at(0, 1), PROT_READ | PROT_WRITE, PRIVATE_ANONYMOUS, NO_FILE, 0);
  if (page.error)
    return false;
  struct range copy = range_at(page.value, range_size(code));
  arch_copy(copy.start, code.start, range_size(code));
  arch_sync_code(copy);
  bool executable = sys_mprotect(copy, PROT_READ | PROT_EXEC) == 0;
  if (executable)
    ((void (*)(const struct call *))copy.start)(calls);
  sys_munmap(copy);
  return executable;
}

// Drops the current window from this process and from the page cache. Returns whether it tried.
static bool evict_window(struct treatment *t) {
  struct range window = current_window(t);
  // Pages that another process maps would stay, and the rest would be read again for nothing.
  for (size_t i = 0; i < t->image.phdr_count; i++)
    populated_pages(t, i);
  struct census census = take_census(t, window);
  if (!census.known || census.mapped_elsewhere || census.modified)
    return false;

  struct call calls[2] = {
      {SYS_madvise, {window.start, range_size(window), MADV_DONTNEED, 0}},
      {SYS_fadvise64,
       {open_source(t).fd, t->window.offset, range_size(window), POSIX_FADV_DONTNEED}},
  };
  struct range stub = range_at((uintptr_t)evict_window - STUB_REACH, 2 * STUB_REACH);
  if (!overlap(stub, window))
    return !failed(while_loaded(t->object, make_calls_from_here, calls, CAUSE_NOT_FROM_FILE));
  // The first fault after the eviction will be this code's own.
  sys_madvise(window, MADV_HUGEPAGE);
  return make_calls_from_elsewhere(calls);
}
