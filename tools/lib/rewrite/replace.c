// SPDX-License-Identifier: MIT
//
// The old file is never opened for writing: a running program keeps it, and so does the page cache.

#include "replace.h"

#include "attributes.h"
#include "lib/base/text.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

const char *start_replacement(const char *path, struct replacement *r) {
  char resolved[PATH_MAX];
  struct stat status;
  *r = (struct replacement){.fd = -1,
                            .target = realpath(path, resolved) ? copy_text(resolved) : path};
  r->directory = dirname(copy_text(r->target));
  if (lstat(r->target, &status) == 0 && !S_ISREG(status.st_mode))
    return format("%s exists and is not a regular file", path);

  // A file without a name leaves nothing behind if we are killed. Naming it takes /proc.
  if (access("/proc/self/fd", X_OK) == 0)
    r->fd = open(r->directory, O_TMPFILE | O_RDWR | O_CLOEXEC, 0600);
  if (r->fd < 0) {
    char *name = (char *)format("%s/.hugealign-XXXXXX", r->directory);
    r->fd = mkostemp(name, O_CLOEXEC);
    r->temporary = r->fd < 0 ? NULL : name;
  }
  return r->fd < 0 ? failure_text("create a file in", r->directory) : NULL;
}

static bool give_temporary_name(struct replacement *r) {
  for (int attempt = 0; !r->temporary; attempt++) {
    const char *name = format("%s/.hugealign-%d-%d", r->directory, getpid(), attempt);
    if (linkat(AT_FDCWD, format("/proc/self/fd/%d", r->fd), AT_FDCWD, name, AT_SYMLINK_FOLLOW) == 0)
      r->temporary = name;
    else if (errno != EEXIST)
      return false;
  }
  return true;
}

const char *finish_replacement(struct replacement *r, const struct elf_file *model, bool strict) {
  mode_t mask = umask(0);
  umask(mask);
  if (!model && fchmod(r->fd, 0666 & ~mask) != 0)
    return failure_text("set the mode of", r->target);
  const char *error = model ? copy_attributes(r->fd, r->target, model, strict) : NULL;
  if (error)
    return error;
  if (fsync(r->fd) != 0 || !give_temporary_name(r))
    return failure_text("write", r->target);
  // While it is open for writing, starting it would fail with ETXTBSY.
  int closed = close(r->fd);
  r->fd = -1;
  if (closed != 0 || rename(r->temporary, r->target) != 0)
    return failure_text("replace", r->target);
  r->temporary = NULL;
  return NULL;
}

void abandon_replacement(struct replacement *r) {
  if (r->fd >= 0)
    close(r->fd);
  if (r->temporary)
    unlink(r->temporary);
}
