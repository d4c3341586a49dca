// SPDX-License-Identifier: MIT

#include "libtool.h"
#include "lib/base/text.h"
#include <stdio.h>
#include <string.h>

const char *library_described_by(const char *path) {
  char line[1024], shared[256] = "", archive[256] = "";
  const char *folder = ".libs/";
  FILE *file = fopen(path, "re");
  if (!file)
    return NULL;
  while (fgets(line, sizeof line, file)) {
    sscanf(line, "dlname='%255[^']", shared);
    sscanf(line, "old_library='%255[^']", archive);
    if (strcmp(line, "installed=yes\n") == 0)
      folder = "";
  }
  fclose(file);
  const char *slash = strrchr(path, '/'), *name = *shared ? shared : archive;
  return *name ? format("%.*s%s%s", slash ? (int)(slash + 1 - path) : 0, path, folder, name) : NULL;
}
