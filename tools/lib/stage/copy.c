// SPDX-License-Identifier: MIT
//
// One file's copy: its bytes, who may use it, and its place.

#include "lib/base/text.h"
#include "stage.h"
#include <errno.h>
#include <fcntl.h>
#include <sys/mount.h>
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

static const char *keep_attributes(const struct candidate *c, int fd) {
  const struct stat *status = &c->file.status;
  mode_t mode = status->st_mode & 0777;
  if (fchown(fd, status->st_uid, status->st_gid) == 0) {
    if (!copy_attribute(&c->file, fd, "system.posix_acl_access") ||
        !copy_attribute(&c->file, fd, "security.selinux"))
      return failure_text("keep", "its ACL or its security label");
  } else {
    // In a user namespace the copy can only be ours. The owner's rights are then those that we had.
    bool may_run = access(format("/proc/self/fd/%d", c->place_fd), X_OK) == 0;
    mode = (mode & ~S_IXUSR) | S_IRUSR | (may_run ? S_IXUSR : 0);
  }
  // make and compiler caches go by the time.
  if (fchmod(fd, mode) != 0 ||
      futimens(fd, (struct timespec[]){status->st_atim, status->st_mtim}) != 0)
    return failure_text("keep", "its mode or its time");
  return NULL;
}

const char *write_copy(struct candidate *c, int directory_fd, const char *name) {
  int fd = openat(directory_fd, name, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
  if (fd < 0)
    return failure_text("create", "its copy");
  const char *error = c->is_realigned ? write_patch(&c->patch, fd) : copy_as_it_is(&c->file, fd);
  if (!error)
    error = keep_attributes(c, fd);
  close(fd);
  return error;
}

// An upgrade may have come between reading the file and binding over its path.
static bool is_unchanged(const struct candidate *c) {
  struct stat now;
  const struct stat *then = &c->file.status;
  return fstat(c->place_fd, &now) == 0 && now.st_dev == then->st_dev &&
         now.st_ino == then->st_ino && now.st_ctim.tv_sec == then->st_ctim.tv_sec &&
         now.st_ctim.tv_nsec == then->st_ctim.tv_nsec;
}

// A bind mount inherits its flags from the mount that it is taken from. So that one is read-only
// for the moment.
const char *bind_copy(const struct candidate *c, int directory_fd, const char *name) {
  if (!is_unchanged(c))
    return "it changed while it was being copied";
  const char *directory = format("/proc/self/fd/%d", directory_fd);
  unsigned long remount = MS_REMOUNT | MS_BIND | MS_NODEV;
  bool bound = mount(NULL, directory, NULL, remount | MS_RDONLY, NULL) == 0 &&
               mount(format("%s/%s", directory, name), format("/proc/self/fd/%d", c->place_fd),
                     NULL, MS_BIND, NULL) == 0;
  const char *error = bound ? NULL : failure_text("mount over", "it");
  mount(NULL, directory, NULL, remount, NULL);
  return error;
}
