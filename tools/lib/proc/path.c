// SPDX-License-Identifier: MIT

#include "path.h"
#include "lib/base/text.h"
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

const char *find_in_path(const char *command) {
  if (strchr(command, '/'))
    return command;
  const char *path = getenv("PATH");
  char *rest = copy_text(path ? path : "/bin:/usr/bin");
  for (const char *directory; (directory = strsep(&rest, ":"));) {
    const char *candidate = format("%s/%s", *directory ? directory : ".", command);
    struct stat status;
    if (stat(candidate, &status) == 0 && S_ISREG(status.st_mode) && access(candidate, X_OK) == 0)
      return candidate;
  }
  return NULL;
}

const char *named_file(const char *name) {
  struct stat status;
  bool is_here = stat(name, &status) == 0 && !S_ISDIR(status.st_mode);
  const char *in_path = is_here ? NULL : find_in_path(name);
  return in_path ? in_path : name;
}

bool command_exists(const char *command) {
  const char *path = find_in_path(command);
  return path && access(path, F_OK) == 0;
}

const char *why_not_found(const char *command) {
  if (command_exists(command))
    return "its interpreter or loader is missing. A script with CRLF line ends does that";
  if (strchr(command, ' '))
    return "there is no such program. Give its words separately, or behind sh -c";
  if (strchr(command, '='))
    return "there is no such program. Set variables in front of the whole line, or with env";
  return strerror(ENOENT);
}
