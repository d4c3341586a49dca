// SPDX-License-Identifier: 0BSD
//
// The copy method: a private copy of the code on transparent huge pages. A memfd is preferred to
// anonymous memory, because it never has to be mapped writable, its pages come back after
// MADV_DONTNEED, and its name and headers tell a profiler whose code it is.

#include "methods.h"
#include "pages.h"
#include "site.h"
#include "sys.h"
#include "text.h"

#include <sys/resource.h>

#define MEMFD_NAME_SIZE 250 // the kernel's limit

static long write_at(const struct job *job, struct range bytes, uint64_t offset) {
  long count = sys4(SYS_pwrite64, job->memfd, bytes.start, range_size(bytes), offset);
  return count < 0 ? count : (uint64_t)count == range_size(bytes) ? 0 : -ENOSPC;
}

static int create_memfd(const struct job *job, struct range span) {
  // Growing a file past RLIMIT_FSIZE raises SIGXFSZ.
  uint64_t limit[2];
  limit[0] = 0;
  sys4(SYS_prlimit64, 0, RLIMIT_FSIZE, 0, (uintptr_t)limit);
  if (limit[0] / 2 < range_size(span) + 2 * job->image.window_size)
    return -EFBIG;

  char name[MEMFD_NAME_SIZE];
  append(&TEXT_IN(name), COPY_NAME_PREFIX "%s", job->path);
  long fd = sys2(SYS_memfd_create, (uintptr_t)name, LINUX_MFD_CLOEXEC | LINUX_MFD_NOEXEC_SEAL);
  if (fd == -EINVAL)
    fd = sys2(SYS_memfd_create, (uintptr_t)name, LINUX_MFD_CLOEXEC);
  if (fd < 0 || fd > 2)
    return (int)fd;
  // With stderr closed, another thread's message would land in our code.
  long moved = sys4(SYS_fcntl, fd, F_DUPFD_CLOEXEC, 3, 0);
  sys_close((int)fd);
  return (int)moved;
}

// Copies the segments' pages in the window to TO: an offset in the memfd, or else an address.
static long copy_window(const struct job *job, bool to_memfd, uint64_t to) {
  long result = 0;
  for (size_t i = 0; i < job->image.phdr_count && result == 0; i++) {
    struct range pages = pages_within(&job->image, &job->image.phdrs[i], job_range(job));
    if (!range_size(pages))
      continue;
    sys_madvise(pages, LINUX_MADV_POPULATE_READ);
    uint64_t place = to + (pages.start - job->window.start);
    if (to_memfd)
      result = write_at(job, pages, place);
    else
      arch_copy(place, pages.start, range_size(pages));
  }
  return result;
}

// Collapsing comes before filling, so that the bytes are copied once and not twice.
static long stage_memfd(struct job *job, struct range span) {
  // The original offset if a huge page can be there, else one past all original offsets.
  uint64_t size = job->image.window_size;
  uint64_t offset = job->window.start - align_down(span.start, size);
  if (offset != job->window.offset)
    offset += align_up(range_size(span), size) + size;

  long result = write_at(job, range_at((uintptr_t) "", 1), offset + size - 1);
  long staged =
      result < 0 ? CAUSE_MAPPING + result : map_aligned(job, job->code_prot, job->memfd, offset);
  if (staged < 0)
    return staged;
  touch(&job->image, staged + size - job->image.base_page);
  result = collapse(window_at(job, staged));
  if (result == 0)
    result = copy_window(job, true, offset);
  if (result < 0) {
    sys_munmap(window_at(job, staged));
    return CAUSE_NO_HUGE_PAGE + result;
  }
  arch_sync_code(window_at(job, staged));
  return staged;
}

long fill_anonymous(struct job *job, long staged, long result) {
  struct range range = window_at(job, staged);
  long cause = CAUSE_NO_HUGE_PAGE;
  if (result == 0) {
    copy_window(job, false, staged);
    arch_sync_code(range);
    result = sys_mprotect(range, job->code_prot);
    if (result == 0)
      return staged;
    cause = CAUSE_MAPPING;
  }
  sys_munmap(range);
  return cause + result;
}

static long stage_anonymous(struct job *job) {
  long staged = map_aligned(job, PROT_READ | PROT_WRITE, -1, 0);
  if (staged < 0)
    return staged;
  sys_madvise(window_at(job, staged), MADV_HUGEPAGE);
  *(volatile char *)staged = 0;
  long result = collapse(window_at(job, staged));
  return fill_anonymous(job, staged, result == 0 || is_huge(job, staged) ? 0 : result);
}

static long stage_copy(struct job *job) {
  struct range span = image_span(&job->image);
  if (job->memfd == NOT_OPENED) {
    job->memfd = create_memfd(job, span);
    // The first page has the ELF header, the program headers and the build id.
    write_at(job, range_at(span.start, job->image.base_page), 0);
  }
  if (job->memfd >= 0) {
    long staged = stage_memfd(job, span);
    // Anonymous memory is no answer to a lack of memory.
    if (staged >= 0 || error_of(staged) == ENOMEM || error_of(staged) == EBUSY)
      return staged;
    sys_close(job->memfd);
    job->memfd = -EINVAL;
  }
  return stage_anonymous(job);
}

long apply_copy(struct job *job) {
  return replace_window(job, stage_copy);
}
