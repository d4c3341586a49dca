// SPDX-License-Identifier: MIT

#include "lib/base/text.h"
#include "lib/cli/program.h"
#include "lib/proc/system.h"
#include "service.h"
#include <errno.h>
#include <libgen.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

void make_folders_for(const char *path) {
  for (const char *slash = path; (slash = strchr(slash + 1, '/'));) {
    const char *folder = format("%.*s", (int)(slash - path), path);
    if (mkdir(folder, 0755) != 0 && errno != EEXIST)
      die("%s", failure_text("create", folder));
  }
}

void write_file(const char *path, const char *text) {
  if (strcmp(read_text(path), text) == 0)
    return;
  char *draft = copy_text(format("%s/.hugealign-XXXXXX", dirname(copy_text(path))));
  int fd = mkstemp(draft);
  if (fd < 0 || dprintf(fd, "%s", text) < 0 || fchmod(fd, 0644) != 0 || fsync(fd) != 0 ||
      close(fd) != 0 || rename(draft, path) != 0) {
    const char *failure = failure_text("write", path);
    unlink(draft);
    die("%s", failure);
  }
}
