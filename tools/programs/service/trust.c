// SPDX-License-Identifier: MIT

#include "lib/base/text.h"
#include "service.h"
#include <string.h>
#include <sys/stat.h>

// An ACL that lets anyone write shows in the group's bits.
static const char *doubt_about(const char *path, mode_t type) {
  struct stat status;
  if (lstat(path, &status) != 0)
    return failure_text("find", path);
  if ((status.st_mode & S_IFMT) != type)
    return format("%s is not a %s", path, type == S_IFDIR ? "plain folder" : "regular file");
  if (status.st_uid != 0 || status.st_mode & (S_IWGRP | S_IWOTH))
    return format("users other than root can change %s", path);
  return NULL;
}

const char *reason_to_distrust(const char *path) {
  if (*path != '/' || strstr(path, "/../"))
    return format("%s is not a resolved path", path);
  for (const char *slash = path; slash; slash = strchr(slash + 1, '/')) {
    const char *folder = slash == path ? "/" : format("%.*s", (int)(slash - path), path);
    const char *doubt = doubt_about(folder, S_IFDIR);
    if (doubt)
      return doubt;
  }
  return doubt_about(path, S_IFREG);
}
