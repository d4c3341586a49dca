// SPDX-License-Identifier: 0BSD
//
// The file method: huge pages in the page cache, shared by every process that runs the file.
// Kernels offer two routes, and no version number tells which. MADV_COLLAPSE works on tmpfs, and
// on other filesystems if the kernel was built for it. A fault in a mapping marked MADV_HUGEPAGE
// reads a whole huge page if the filesystem has large folios and none of the range is cached.

#include "methods.h"
#include "pages.h"
#include "site.h"
#include "sys.h"

#define XFS_MAGIC 0x58465342

// Only a hint. A mapping there is the first line of maps, and not the hundredth.
#define LOW_ADDRESS 0x100000

// Compares two mappings, since fstat disagrees with maps on btrfs and overlayfs.
static bool is_source_file(const struct job *job, int fd) {
  long address = sys_mmap(range_at(LOW_ADDRESS, 1), PROT_NONE, MAP_PRIVATE, fd, 0);
  if (address < 0)
    return false;
  struct maps maps;
  open_maps(&maps, range_at(address, 1), false);
  bool same = next_mapping(&maps) && is_same_file(&maps.current, &job->source);
  close_maps(&maps);
  sys_munmap(maps.within);
  return same;
}

static bool open_if_source(struct job *job, const char *path) {
  job->file_fd = sys_open(path);
  if (job->file_fd >= 0 && !is_source_file(job, job->file_fd)) {
    sys_close(job->file_fd);
    job->file_fd = -ESTALE;
  }
  return job->file_fd >= 0;
}

// The path may name a newer file by now. A deleted program is still there as /proc/self/exe.
static bool open_source(struct job *job) {
  if (job->file_fd == NOT_OPENED && (job->source.inode || find_source(job) == 0) &&
      (open_if_source(job, job->path) || open_if_source(job, "/proc/self/exe"))) {
    long statfs[15];
    statfs[0] = 0;
    sys2(SYS_fstatfs, job->file_fd, (uintptr_t)statfs);
    job->can_refault = statfs[0] == XFS_MAGIC;
  }
  return job->file_fd >= 0;
}

// Dirty pages can be neither collapsed nor evicted, and a file that was just linked has them.
static bool flush_once(struct job *job) {
  if (job->flushed || !open_source(job))
    return false;
  job->flushed = true;
  return sys2(SYS_fdatasync, job->file_fd, 0) == 0;
}

// Makes the mapping of the object's file at START huge where it stands.
static long promote(struct job *job, uint64_t start) {
  struct range range = window_at(job, start);
  long result = collapse(range);
  // A range without a whole window only fails if this kind of mapping can never be collapsed.
  if (result < 0 && collapse(range_at(start, 1)) == 0) {
    sys_madvise(range, LINUX_MADV_POPULATE_READ);
    do
      result = collapse(range);
    while ((result == -EINVAL || result == -EAGAIN) && flush_once(job));
  }
  if (result == 0)
    return 0;
  sys_madvise(range, MADV_HUGEPAGE);
  return is_huge(job, start) ? 0 : CAUSE_NOT_FROM_FILE + result;
}

static long map_and_promote(struct job *job) {
  long staged = map_aligned(job, job->code_prot, job->file_fd, job->window.offset);
  long failure = staged < 0 ? 0 : promote(job, staged);
  if (!failure)
    return staged;
  sys_munmap(window_at(job, staged));
  return failure;
}

// A new mapping, because the old one's page table would keep a huge page out.
static long stage_file(struct job *job) {
  if (!open_source(job))
    return CAUSE_UNOPENABLE + job->file_fd;
  long staged = map_and_promote(job);
  if (cause_of(staged) != CAUSE_NOT_FROM_FILE || !job->can_refault)
    return staged;
  flush_once(job);
  if (evict_window(job)) {
    staged = map_and_promote(job);
    // An eviction that did not help will not help the next window either.
    job->can_refault = staged >= 0;
  }
  return staged;
}

long apply_file(struct job *job) {
  if (job->window.file_faults)
    return CAUSE_FILE_LAYOUT;
  if (job->window.kind == WINDOW_CODE) {
    long failure = promote(job, job->window.start);
    if (!failure || !open_source(job) || !job->can_refault)
      return failure && page_traits(job, job->window.start) & PAGE_MODIFIED ? CAUSE_MODIFIED
                                                                            : failure;
  }
  return replace_window(job, stage_file);
}
