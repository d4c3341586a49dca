// SPDX-License-Identifier: MIT

#include "install.h"

#include "lib/base/text.h"
#include "program.h"

#include <errno.h>
#include <libgen.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

const char *find_own_file(const char *in_build, const char *from_bindir) {
  char self[PATH_MAX], found[PATH_MAX];
  if (!realpath("/proc/self/exe", self))
    die("cannot find this program's own directory: /proc/self/exe: %s", strerror(errno));
  const char *bindir = dirname(self);
  const char *installed = *from_bindir == '/' ? from_bindir : format("%s/%s", bindir, from_bindir);
  if (!realpath(format("%s/../%s", bindir, in_build), found) && !realpath(installed, found))
    die("%s: %s. Install hugealign again", installed, strerror(errno));
  return copy_text(found);
}
