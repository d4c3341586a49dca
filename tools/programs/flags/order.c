// SPDX-License-Identifier: MIT

#include "order.h"
#include "config.h"
#include "lib/base/text.h"
#include "lib/cli/install.h"
#include "lib/cli/program.h"
#include "lib/proc/child.h"
#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static int run_shell(const void *words) {
  execv("/bin/sh", (char *const *)words);
  return 1;
}

// -Wl would split the name at a comma.
static const char *output_name(const char *path, const char *linker) {
  char *name = copy_text(basename(path));
  for (char *c = name; *c; c++)
    *c = (char)(isalnum((unsigned char)*c) || *c == '.' ? *c : '_');
  return format("%s.hugealign-%s", name, linker);
}

const char *order_arguments(const char *path, const struct recipe *recipe) {
  if (access(path, R_OK) != 0)
    die("--order: %s", failure_text("read", path));
  if (!*recipe->order) {
    complain("%s cannot order functions, so the link goes on unordered", recipe->linker);
    return "";
  }
  const char *script =
      find_own_file("linker-scripts/order.sh", LIBDIR_FROM_BINDIR "/hugealign/order.sh");
  const char *output =
      format("%s/%s", (char *)scoped(getcwd(NULL, 0)), output_name(path, recipe->linker));
  if (!output_of_child(run_shell,
                       (const char *[]){"sh", script, recipe->linker, path, output, NULL}))
    die("--order: cannot turn %s into %s", path, output);
  return format(FUNCTION_SECTIONS " " PULL_HOT_RANGE " %s", order_flags(recipe, output));
}
