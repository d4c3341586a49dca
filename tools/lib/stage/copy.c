// SPDX-License-Identifier: MIT
//
// One file's copy: its bytes, who may use it, and its pages.

#include "lib/base/text.h"
#include "stage.h"
#include <errno.h>
#include <fcntl.h>
#include <sys/sendfile.h>
#include <sys/xattr.h>
#include <unistd.h>

static const char *copy_as_it_is(const struct elf_file *original, int fd) {
  for (off_t done = 0; done < original->status.st_size;)
    if (sendfile(fd, original->fd, &done, original->status.st_size - done) <= 0)
      return failure_text("write", "its copy");
  return NULL;
}

static bool copy_attribute(const struct elf_file *original, int fd, const char *name) {
  char value[4096];
  ssize_t size = fgetxattr(original->fd, name, value, sizeof value);
  return size < 0 ? errno != ERANGE : fsetxattr(fd, name, value, size, 0) == 0;
}

// The owner comes last, since only the owner may set the rest.
static const char *keep_attributes(const struct candidate *c, int fd) {
  const struct stat *status = &c->file.status;
  mode_t mode = status->st_mode & 0777;
  bool has_acl_and_label = copy_attribute(&c->file, fd, "system.posix_acl_access") &&
                           copy_attribute(&c->file, fd, "security.selinux");
  const char *lost = failure_text("keep", "its ACL or its security label");
  // make and compiler caches go by the time.
  if (fchmod(fd, mode) != 0 ||
      futimens(fd, (struct timespec[]){status->st_atim, status->st_mtim}) != 0)
    return failure_text("keep", "its mode or its time");
  if (fchown(fd, status->st_uid, status->st_gid) == 0)
    return has_acl_and_label ? NULL : lost;

  // In a user namespace the copy can only be ours. The owner's rights are then those that we had.
  bool may_run = access(format("/proc/self/fd/%d", c->file.fd), X_OK) == 0;
  mode = (mode & ~S_IXUSR) | S_IRUSR | (may_run ? S_IXUSR : 0);
  return fchmod(fd, mode) == 0 ? NULL : failure_text("keep", "its mode");
}

static uint64_t measure_copy(const struct candidate *c, int fd) {
  const struct image *image = &c->prediction.image;
  struct range offsets = {0, 0};
  for (struct window w = {0}; next_window(image, &w);)
    if (is_eligible(&w, true) && !w.file_faults)
      offsets = range_around(offsets, range_at(w.offset, image->window_size));
  uint64_t small = range_size(offsets) - huge_bytes_of(fd, offsets);
  return c->planned_bytes - min_u64(c->planned_bytes, small);
}

struct cause write_copy(struct candidate *c, int directory_fd, const char *name, bool huge) {
  int fd = openat(directory_fd, name, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
  if (fd < 0)
    return cause_with(errno == EMFILE ? CAUSE_DESCRIPTOR_LIMIT : CAUSE_COPY_FAILED,
                      .detail = failure_text("create", "its copy"));
  const char *error = c->is_realigned ? write_patch(&c->patch, fd) : copy_as_it_is(&c->file, fd);
  if (!error && huge)
    c->huge_bytes = measure_copy(c, fd);
  if (!error)
    error = keep_attributes(c, fd);
  close(fd);
  if (error)
    return cause_with(CAUSE_COPY_FAILED, .detail = error);
  return huge && !c->huge_bytes ? cause_of(CAUSE_NO_FREE_HUGE_PAGE) : NO_CAUSE;
}
