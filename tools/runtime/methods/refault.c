// SPDX-License-Identifier: 0BSD
//
// Evicting a window is worth it only where the next fault then reads a huge page. Anywhere else,
// every start of the program would read its code from disk again, for nothing. That depends on the
// kernel, the filesystem and how it was made: XFS can from Linux 5.18, and ext4 from 6.16 unless it
// has verity. No call tells. So we try it on a nameless file on the same filesystem that is one
// hole, which takes no disk space and no read.

#define XFS_MAGIC 0x58465342
#define OVERLAYFS_MAGIC 0x794c7630

// The kernel's struct stat and struct statfs, of which only the first member is read.
struct file_status {
  uint64_t first_member, others[17];
};

static uint64_t device_of(int fd, const char *path) {
  struct file_status status = {0};
  sys_call(SYS_newfstatat, fd, (uintptr_t)path, (uintptr_t)&status, AT_EMPTY_PATH);
  return status.first_member;
}

static uint64_t filesystem_type_of(int fd) {
  struct file_status status = {0};
  sys_call(SYS_fstatfs, fd, (uintptr_t)&status, 0, 0);
  return status.first_member;
}

// Filesystems that give huge pages also align large mappings, which is far cheaper to see. The two
// sizes keep a neighbour that happens to be aligned from fooling us.
static bool aligns_large_mappings(const struct treatment *t, int fd) {
  for (uint64_t extra_pages = 1; extra_pages <= 2; extra_pages++) {
    uint64_t size = t->image.window_size + extra_pages * t->image.base_page;
    struct sys_result mapped = sys_mmap(range_at(0, size), PROT_NONE, MAP_PRIVATE, fd, 0);
    if (mapped.error)
      return false;
    sys_munmap(range_at(mapped.value, size));
    if (mapped.value % t->image.window_size)
      return false;
  }
  return true;
}

static enum answer try_a_hole_in(struct treatment *t, const char *directory, uint64_t device) {
  if (device_of(AT_FDCWD, directory) != device)
    return UNKNOWN;
  struct descriptor scratch = as_descriptor(sys_call(
      SYS_openat, AT_FDCWD, (uintptr_t)directory, O_TMPFILE | O_EXCL | O_RDWR | O_CLOEXEC, 0600));
  if (scratch.error)
    return UNKNOWN;
  int error = sys_call(SYS_ftruncate, scratch.fd, t->image.window_size, 0, 0).error;
  struct twin hole = error ? no_twin(blame(CAUSE_CANNOT_MAP, error))
                           : map_like(t, current_window(t), PROT_READ, scratch.fd, 0);
  sys_close(scratch.fd);
  if (failed(hole.outcome))
    return UNKNOWN;
  sys_madvise(hole.range, MADV_HUGEPAGE);
  bool huge = is_huge(t, hole.range.start);
  sys_munmap(hole.range);
  return huge ? YES : NO;
}

static enum answer try_a_hole_beside_the_file(struct treatment *t, uint64_t device) {
  char *last_slash = NULL;
  for (char *c = t->survey.path; *c; c++)
    last_slash = *c == '/' ? c : last_slash;
  if (!last_slash)
    return UNKNOWN;
  char first_of_name = last_slash[1];
  last_slash[1] = '\0';
  enum answer answer = try_a_hole_in(t, t->survey.path, device);
  last_slash[1] = first_of_name;
  return answer;
}

static enum answer try_a_hole(struct treatment *t, uint64_t device) {
  if (!may_grow_a_file_to(t->image.window_size))
    return UNKNOWN;
  enum answer answer = try_a_hole_in(t, "/var/tmp", device);
  if (answer == UNKNOWN)
    answer = try_a_hole_in(t, "/tmp", device);
  return answer == UNKNOWN ? try_a_hole_beside_the_file(t, device) : answer;
}

static bool find_out(struct treatment *t) {
  int fd = open_source(t).fd;
  if (fd == NO_FILE || !aligns_large_mappings(t, fd))
    return false;
  // A new file would be in the upper layer, which says nothing about the layer of ours.
  uint64_t type = filesystem_type_of(fd);
  if (type == OVERLAYFS_MAGIC)
    return false;
  enum answer answer = try_a_hole(t, device_of(fd, ""));
  // With nowhere to try: XFS began to align mappings in the release that gave it huge folios.
  return answer == UNKNOWN ? type == XFS_MAGIC : answer == YES;
}

// Whether a fault in an uncached window of the object's file can give a huge page. Finding that out
// evicts nothing, and reads none of the file.
static bool refault_may_help(struct treatment *t) {
  if (t->file.refault_helps == UNKNOWN)
    t->file.refault_helps = find_out(t) ? YES : NO;
  return t->file.refault_helps == YES;
}
