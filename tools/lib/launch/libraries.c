// SPDX-License-Identifier: MIT
//
// The search for a library depends on RUNPATH, $ORIGIN, the environment, the cache and the
// processor. Only the loader gets all of that right, so it is asked: with --list, glibc's and
// musl's both print what they would load, and run none of it.

#include "libraries.h"
#include "config.h"
#include "lib/base/text.h"
#include "lib/cli/install.h"
#include "lib/elf/facts.h"
#include "lib/proc/child.h"
#include "lib/proc/system.h"
#include "lib/stage/rehearsal.h"
#include <fcntl.h>
#include <grp.h>
#include <limits.h>
#include <string.h>
#include <sys/prctl.h>
#include <unistd.h>

// A library names no loader, and is taken to share ours. Null if PATH needs no library.
static const char *loader_for(const char *path, bool may_borrow) {
  struct elf_file file;
  const char *loader = NULL;
  if (!open_elf(AT_FDCWD, path, &file).message) {
    loader = interpreter_of(&file);
    if (!loader && may_borrow && !is_program(&file))
      loader = loader_for("/proc/self/exe", false);
  }
  close_elf(&file);
  return loader;
}

struct question {
  const char *loader, *path;
  const struct identity *user;
};

// Not by become(), since libcap-ng would bring the user database into a static doctor. The exec
// that follows leaves an ordinary user only the ambient capabilities.
static bool take_on_ids(const struct identity *user) {
  return !user->name || (prctl(PR_CAP_AMBIENT, PR_CAP_AMBIENT_CLEAR_ALL, 0, 0, 0) == 0 &&
                         setgroups(user->group_count, user->groups) == 0 &&
                         setgid(user->gid) == 0 && setuid(user->uid) == 0);
}

static int ask_loader(const void *argument) {
  const struct question *question = argument;
  dup2(open("/dev/null", O_WRONLY | O_CLOEXEC), STDERR_FILENO);
  if (take_on_ids(question->user))
    execl(question->loader, question->loader, "--list", question->path, NULL);
  return 1;
}

struct cause add_libraries_of(struct file_list *list, const char *path,
                              const struct identity *user) {
  struct question question = {loader_for(path, true), path, user};
  if (!question.loader)
    return NO_CAUSE;
  struct child loader = run_child(ask_loader, &question);
  if (loader.status != 0)
    return loader.error ? explain_no_child(loader.error) : cause_of(CAUSE_LIBRARIES_UNKNOWN);
  char *rest = copy_text(loader.output);

  // A line is "NAME => PATH (ADDRESS)", or "PATH (ADDRESS)".
  for (char *line; (line = strsep(&rest, "\n"));) {
    char *arrow = strstr(line, " => "), *address = strrchr(line, '(');
    char *found = arrow ? arrow + strlen(" => ") : line + strspn(line, "\t ");
    if (!address || address <= found)
      continue;
    address[-1] = '\0';
    if (arrow || strchr(found, '/'))
      add_file(list, found);
  }
  return NO_CAUSE;
}

struct cause find_library(const char *name, const char **path) {
  const char *found = look_for_own_file(format("tools/runtime/%s", name),
                                        format(LIBDIR_FROM_BINDIR "/hugealign/%s", name));
  if (!found || access(found, R_OK) != 0)
    return cause_with(CAUSE_LIBRARY_MISSING, .file = name);
  if (strpbrk(found, ": "))
    return cause_with(CAUSE_LIBRARY_PATH, .file = found);
  *path = found;
  return NO_CAUSE;
}

unsigned glibc_minor_version(void) {
  char version[32] = "";
#ifdef _CS_GNU_LIBC_VERSION
  confstr(_CS_GNU_LIBC_VERSION, version, sizeof version);
#endif
  return (unsigned)number_in(after_prefix(version, "glibc 2."), UINT_MAX);
}
