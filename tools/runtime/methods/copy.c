// SPDX-License-Identifier: 0BSD
//
// The copy method: a private copy of the code on transparent huge pages, for kernels that cannot
// make the file's own pages huge. A memfd is preferred to anonymous memory, because it never has to
// be mapped writable, its pages come back after MADV_DONTNEED, and its name and headers tell a
// profiler whose code it is.

#define MEMFD_NAME_SIZE 250 // the kernel's limit

static int write_to_memfd(const struct treatment *t, struct range bytes, uint64_t offset) {
  struct sys_result count =
      sys_call(SYS_pwrite64, t->memfd.descriptor.fd, bytes.start, range_size(bytes), offset);
  if (count.error)
    return count.error;
  return count.value == range_size(bytes) ? 0 : ENOSPC;
}

// The window's own offset if a huge page can be there, else one past all of the file's.
static uint64_t offset_in_memfd(const struct treatment *t) {
  struct range span = image_span(&t->image);
  uint64_t size = t->image.window_size;
  uint64_t offset = t->window.start - align_down(span.start, size);
  return offset == t->window.offset ? offset : offset + align_up(range_size(span), size) + size;
}

static struct descriptor create_memfd(const struct treatment *t) {
  uint64_t highest_offset = 2 * (range_size(image_span(&t->image)) + 2 * t->image.window_size);
  if (!may_grow_a_file_to(highest_offset))
    return (struct descriptor){NO_FILE, EFBIG};

  char name[MEMFD_NAME_SIZE];
  append(&TEXT_IN(name), COPY_NAME_PREFIX "%s", t->survey.path);
  struct descriptor memfd = as_descriptor(
      sys_call(SYS_memfd_create, (uintptr_t)name, LINUX_MFD_CLOEXEC | LINUX_MFD_NOEXEC_SEAL, 0, 0));
  if (memfd.error == EINVAL)
    memfd = as_descriptor(sys_call(SYS_memfd_create, (uintptr_t)name, LINUX_MFD_CLOEXEC, 0, 0));
  if (memfd.error || memfd.fd > 2)
    return memfd;
  // With stderr closed, another thread's message would land in our code.
  struct descriptor moved = as_descriptor(sys_call(SYS_fcntl, memfd.fd, F_DUPFD_CLOEXEC, 3, 0));
  sys_close(memfd.fd);
  return moved;
}

static int write_window_to_memfd(const struct treatment *t, uint64_t offset) {
  int error = 0;
  for (size_t i = 0; i < t->image.phdr_count && !error; i++) {
    struct range pages = populated_pages(t, i);
    if (range_size(pages))
      error = write_to_memfd(t, pages, offset + (pages.start - t->window.start));
  }
  return error;
}

// Collapsing comes before filling, so that the bytes are copied once and not twice.
static struct twin build_in_memfd(struct treatment *t) {
  uint64_t offset = offset_in_memfd(t);
  int error = write_to_memfd(t, range_at((uintptr_t) "", 1), offset + t->image.window_size - 1);
  if (error)
    return no_twin(blame(CAUSE_CANNOT_MAP, error));
  struct twin twin =
      map_like(t, current_window(t), t->survey.code_prot, t->memfd.descriptor.fd, offset);
  if (failed(twin.outcome))
    return twin;
  touch(twin.range.end - t->image.base_page);
  error = collapse(twin.range);
  if (!error)
    error = write_window_to_memfd(t, offset);
  if (!error)
    arch_sync_code(twin.range);
  return keep_if(blame(CAUSE_NO_HUGE_PAGE, error), twin);
}

static int copy_memory(void *argument) {
  const struct move *copy = argument;
  arch_copy(copy->to, copy->from.start, range_size(copy->from));
  return 0;
}

// Copies the current window into TWIN, which is writable and huge, and makes that executable.
static struct twin fill_with_code(struct treatment *t, struct twin twin) {
  for (size_t i = 0; i < t->image.phdr_count && !failed(twin.outcome); i++) {
    struct range pages = populated_pages(t, i);
    struct move copy = {pages, twin.range.start + (pages.start - t->window.start)};
    if (range_size(pages))
      twin = keep_if(while_loaded(t->object, copy_memory, &copy, CAUSE_NONE), twin);
  }
  if (failed(twin.outcome))
    return twin;
  arch_sync_code(twin.range);
  return keep_if(blame(CAUSE_CANNOT_MAP, sys_mprotect(twin.range, t->survey.code_prot)), twin);
}

static struct twin build_in_anonymous_memory(struct treatment *t) {
  struct twin twin = map_like(t, current_window(t), PROT_READ | PROT_WRITE, NO_FILE, 0);
  if (failed(twin.outcome))
    return twin;
  sys_madvise(twin.range, MADV_HUGEPAGE);
  *(volatile char *)twin.range.start = 0;
  // Without MADV_COLLAPSE, that first store may have brought a huge page.
  int error = collapse(twin.range);
  if (error && !is_huge(t, twin.range.start))
    return keep_if(blame(CAUSE_NO_HUGE_PAGE, error), twin);
  return fill_with_code(t, twin);
}

static struct twin build_copy(struct treatment *t) {
  if (!t->memfd.tried) {
    t->memfd = (struct lazy_file){true, create_memfd(t)};
    // The first page has the ELF header, the program headers and the build id.
    write_to_memfd(t, range_at(image_span(&t->image).start, t->image.base_page), 0);
  }
  if (!t->memfd.descriptor.error) {
    struct twin twin = build_in_memfd(t);
    // Anonymous memory is no answer to a lack of memory.
    if (!failed(twin.outcome) || twin.outcome.error == ENOMEM || twin.outcome.error == EBUSY)
      return twin;
    sys_close(t->memfd.descriptor.fd);
    t->memfd.descriptor = (struct descriptor){NO_FILE, twin.outcome.error};
  }
  return build_in_anonymous_memory(t);
}

static struct outcome apply_copy(struct treatment *t) {
  return replace_window(t, build_copy);
}
