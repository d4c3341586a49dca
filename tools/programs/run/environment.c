// SPDX-License-Identifier: MIT

#include "environment.h"
#include "config.h"
#include "lib/base/text.h"
#include "lib/cli/install.h"
#include "lib/cli/program.h"
#include "runtime/entries/variables.h"
#include <errno.h>
#include <stdlib.h>
#include <string.h>

void set_variable(const char *name, const char *value) {
  if (setenv(name, value, 1) != 0)
    die("cannot set %s: %s", name, strerror(errno));
}

void add_to_list(const char *name, const char *item, const char *mark) {
  const char *list = getenv(name);
  if (!list || !*list)
    set_variable(name, item);
  else if (!strstr(list, mark))
    set_variable(name, format("%s:%s", list, item));
}

void preload(const char *name) {
  const char *library = find_own_file(format("tools/runtime/%s", name),
                                      format(LIBDIR_FROM_BINDIR "/hugealign/%s", name));
  if (strpbrk(library, ": "))
    die("%s: LD_PRELOAD cannot name a path with a colon or a space. Install hugealign elsewhere",
        library);
  add_to_list("LD_PRELOAD", library, format("/%s", name));
  // Otherwise AddressSanitizer refuses to start behind any preloaded library.
  add_to_list("ASAN_OPTIONS", ASAN_ANY_LINK_ORDER, "verify_asan_link_order=");
}
