// SPDX-License-Identifier: MIT

#include "config.h"
#include "flags.h"
#include "lib/base/text.h"
#include "lib/cli/install.h"
#include "lib/cli/program.h"
#include "lib/proc/child.h"
#include <ctype.h>
#include <libelf.h>
#include <string.h>
#include <unistd.h>

static int run_shell(const void *words) {
  execv("/bin/sh", (char *const *)words);
  return 1;
}

// Whether PATH can be part of a -Wl argument as it is: between backquotes, where quotes mean
// nothing, and in text that a shell reads. A tilde is special only at the start of a word.
static bool needs_no_quotes(const char *path) {
  for (const char *c = path; *c; c++)
    if (isascii(*c) && !isalnum((unsigned char)*c) && !strchr("+-./:=@_~", *c))
      return false;
  return strcmp(printable(path), path) == 0;
}

// Lists of one name in different folders must not share a file, so a checksum tells them apart.
static const char *output_name(const char *path, const char *linker) {
  char *name = copy_text(basename(path));
  for (char *c = name; *c; c++)
    *c = (char)(isalnum((unsigned char)*c) || *c == '.' ? *c : '_');
  if (strcmp(name, path) == 0)
    return format("%s.hugealign-%s", name, linker);
  return format("%s-%08lx.hugealign-%s", name, elf_gnu_hash(path), linker);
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
  // An absolute path holds wherever the link runs, but not every directory can be spelled in one.
  const char *directory = scoped(getcwd(NULL, 0));
  const char *output = format("%s/%s", needs_no_quotes(directory) ? directory : ".",
                              output_name(path, recipe->linker));
  if (!output_of_child(run_shell,
                       (const char *[]){"sh", script, recipe->linker, path, output, NULL}))
    die("--order: cannot turn %s into %s", path, output);
  return format(FUNCTION_SECTIONS " " PULL_HOT_RANGE " %s", order_flags(recipe, output));
}
