// SPDX-License-Identifier: MIT

#include "install.h"

#include "lib/base/text.h"
#include "program.h"

#include <errno.h>
#include <libgen.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

const char *own_directory(void) {
  char self[PATH_MAX] = "";
  return readlink("/proc/self/exe", self, sizeof self - 1) > 0 ? dirname(copy_text(self)) : NULL;
}

static const char *installed_path(const char *bindir, const char *from_bindir) {
  return *from_bindir == '/' ? from_bindir : format("%s/%s", bindir, from_bindir);
}

const char *look_for_own_file(const char *in_build, const char *from_bindir) {
  const char *bindir = own_directory();
  if (!bindir)
    return NULL;
  const char *places[] = {format("%s/%s", bindir, basename(copy_text(from_bindir))),
                          format("%s/../%s", bindir, in_build),
                          installed_path(bindir, from_bindir)};
  char found[PATH_MAX];
  for (size_t i = 0; i < COUNT_OF(places); i++)
    if (access(places[i], F_OK) == 0 && realpath(places[i], found))
      return copy_text(found);
  return NULL;
}

const char *find_own_file(const char *in_build, const char *from_bindir) {
  const char *bindir = own_directory();
  if (!bindir)
    die("cannot find this program's own directory: /proc/self/exe: %s", strerror(errno));
  const char *found = look_for_own_file(in_build, from_bindir);
  if (!found)
    die("%s: %s. Install hugealign again", installed_path(bindir, from_bindir), strerror(errno));
  return found;
}
