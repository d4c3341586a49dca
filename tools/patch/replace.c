// SPDX-License-Identifier: MIT
//
// The old file is never opened for writing: a running program keeps it, and so does the page cache.

#include "replace.h"

#include "cli/program.h"
#include "cli/text.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <linux/limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/xattr.h>
#include <unistd.h>

// The first byte of security.ima. Below this it is a plain hash, which the kernel renews itself.
enum { IMA_SIGNATURE = 3, IMA_NEW_DIGEST = 4 };

static char attribute_value[XATTR_SIZE_MAX];

const char *signature_of(const struct elf_file *input) {
  struct statx status;
  if (statx(input->fd, "", AT_EMPTY_PATH, 0, &status) == 0 &&
      status.stx_attributes & STATX_ATTR_VERITY)
    return "fs-verity";
  if (fgetxattr(input->fd, "security.ima", attribute_value, sizeof attribute_value) > 0 &&
      attribute_value[0] >= IMA_SIGNATURE && attribute_value[0] != IMA_NEW_DIGEST)
    return "an IMA signature";
  return NULL;
}

static const char *failure(const char *action, const char *path) {
  return format("cannot %s %s: %s", action, path, strerror(errno));
}

static const char *directory_of(const char *path) {
  return dirname((char *)format("%s", path));
}

const char *start_replacement(const char *path, struct replacement *r) {
  char resolved[PATH_MAX];
  struct stat status;
  *r = (struct replacement){-1, realpath(path, resolved) ? format("%s", resolved) : path, NULL};
  if (lstat(r->target, &status) == 0 && !S_ISREG(status.st_mode))
    return format("%s exists and is not a regular file", path);

  // A file without a name leaves nothing behind if we are killed. Naming it takes /proc.
  if (access("/proc/self/fd", X_OK) == 0)
    r->fd = open(directory_of(r->target), O_TMPFILE | O_RDWR | O_CLOEXEC, 0600);
  if (r->fd < 0) {
    char *name = (char *)format("%s/.hugealign-XXXXXX", directory_of(r->target));
    r->fd = mkostemp(name, O_CLOEXEC);
    r->temporary = r->fd < 0 ? NULL : name;
  }
  return r->fd < 0 ? failure("create a file in", directory_of(r->target)) : NULL;
}

static const char *copy_extended_attributes(const struct replacement *r, int from, bool strict) {
  static char names[XATTR_LIST_MAX];
  // The directory may have handed the new file an ACL that the old one did not have.
  if (strict)
    fremovexattr(r->fd, "system.posix_acl_access");
  ssize_t size = flistxattr(from, names, sizeof names);
  for (const char *name = names; size > 0 && name < names + size; name += strlen(name) + 1) {
    // These two describe the old contents. An SELinux label belongs to the place, not to a copy.
    if (!strcmp(name, "security.ima") || !strcmp(name, "security.evm") ||
        (!strict && !strcmp(name, "security.selinux")))
      continue;
    ssize_t length = fgetxattr(from, name, attribute_value, sizeof attribute_value);
    if (length >= 0 && fsetxattr(r->fd, name, attribute_value, length, 0) == 0)
      continue;
    const char *message = failure(format("keep %s on", name), r->target);
    if (strict)
      return message;
    complain("warning: %s", message);
  }
  return NULL;
}

// The owner comes first, because changing it clears the setuid bit and capabilities.
static const char *copy_attributes(const struct replacement *r, const struct elf_file *model,
                                   bool strict) {
  mode_t mode = model->status.st_mode & ALLPERMS;
  if (fchown(r->fd, model->status.st_uid, model->status.st_gid) != 0) {
    if (strict)
      return failure("keep the owner of", r->target);
    if (mode & (S_ISUID | S_ISGID))
      complain("warning: %s is yours, so it is not setuid or setgid as the input is", r->target);
    mode &= ACCESSPERMS;
  }
  const char *error = copy_extended_attributes(r, model->fd, strict);
  return error || fchmod(r->fd, mode) == 0 ? error : failure("set the mode of", r->target);
}

static bool give_temporary_name(struct replacement *r) {
  for (int attempt = 0; !r->temporary; attempt++) {
    const char *name = format("%s/.hugealign-%d-%d", directory_of(r->target), getpid(), attempt);
    if (linkat(AT_FDCWD, format("/proc/self/fd/%d", r->fd), AT_FDCWD, name, AT_SYMLINK_FOLLOW) == 0)
      r->temporary = name;
    else if (errno != EEXIST)
      return false;
  }
  return true;
}

const char *finish_replacement(struct replacement *r, const struct elf_file *model, bool strict) {
  const char *error = copy_attributes(r, model, strict);
  if (error)
    return error;
  if (fsync(r->fd) != 0 || !give_temporary_name(r))
    return failure("write", r->target);
  // While it is open for writing, starting it would fail with ETXTBSY.
  int closed = close(r->fd);
  r->fd = -1;
  if (closed != 0 || rename(r->temporary, r->target) != 0)
    return failure("replace", r->target);
  r->temporary = NULL;
  return NULL;
}

void abandon_replacement(struct replacement *r) {
  if (r->fd >= 0)
    close(r->fd);
  if (r->temporary)
    unlink(r->temporary);
}
