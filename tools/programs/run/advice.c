// SPDX-License-Identifier: MIT

#include "advice.h"

#include "lib/base/text.h"
#include "lib/cli/program.h"
#include "lib/elf/facts.h"
#include "lib/elf/predict.h"
#include "lib/proc/system.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/xattr.h>
#include <unistd.h>

// Patching is worth a message where it adds this share of the code.
#define NOTABLE_GAIN 0.1

// The file that execvp will run.
static const char *find_in_path(const char *command) {
  const char *path = getenv("PATH");
  char *rest = copy_text(path ? path : "/bin:/usr/bin");
  for (const char *directory; !strchr(command, '/') && (directory = strsep(&rest, ":"));) {
    const char *candidate = format("%s/%s", *directory ? directory : ".", command);
    struct stat status;
    if (stat(candidate, &status) == 0 && S_ISREG(status.st_mode) && access(candidate, X_OK) == 0)
      return candidate;
  }
  return strchr(command, '/') ? command : "";
}

static bool gains_privileges(const struct elf_file *file) {
  const struct stat *status = &file->status;
  return (status->st_mode & S_ISUID && status->st_uid != getuid()) ||
         (status->st_mode & S_ISGID && status->st_gid != getgid()) ||
         (getuid() != 0 && fgetxattr(file->fd, "security.capability", NULL, 0) > 0);
}

static const char *obstacle_of(const struct elf_file *file) {
  if (gains_privileges(file))
    return "is setuid or otherwise privileged";
  return is_program(file) && !interpreter_of(file) ? "is static" : NULL;
}

static enum reach advise_on(const char *path, const struct elf_file *file, bool widen) {
  const char *obstacle = obstacle_of(file);
  const char *patch =
      format("hugealign-patch%s -o OUTPUT -- %s", widen ? " --widen" : "", shell_word(path));
  struct stub stub = find_stub(file);
  if (obstacle && stub.is_manual) {
    complain("%s %s, and its stub ignores HUGEALIGN: the program itself decides", path, obstacle);
    return REACH_NONE;
  }
  if (obstacle && stub.present && !gains_privileges(file))
    return REACH_OWN_STUB;
  if (obstacle) {
    complain("%s %s, so no library can be loaded into it. Use: %s", path, obstacle, patch);
    return REACH_NONE;
  }
  struct prediction p = predict_file(file, thp_size(), widen);
  if (eligible_share(&p.aligned) - eligible_share(&p.worst) >= NOTABLE_GAIN)
    complain("%s loads at an unaligned address, so as little as %s of its code may be huge. For "
             "%s, use: %s",
             path, eligible_text(&p.worst), eligible_text(&p.aligned), patch);
  return REACH_LIBRARY;
}

enum reach advise(const char *command, bool widen) {
  const char *path = find_in_path(command);
  struct elf_file file;
  enum reach reach =
      open_elf(AT_FDCWD, path, &file).message ? REACH_LIBRARY : advise_on(path, &file, widen);
  close_elf(&file);
  return reach;
}
