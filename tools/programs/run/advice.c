// SPDX-License-Identifier: MIT

#include "advice.h"

#include "lib/base/text.h"
#include "lib/cli/program.h"
#include "lib/elf/facts.h"
#include "lib/elf/predict.h"
#include "lib/proc/system.h"
#include "lib/rewrite/patch.h"
#include "lib/stage/resolve.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/xattr.h>
#include <unistd.h>

// Patching is worth a message where it adds this share of the code.
#define NOTABLE_GAIN 0.1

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

static const char *patch_command(const char *path, const struct elf_file *file, bool widen) {
  const char *refusal = refusal_to_patch(file, thp_size());
  if (refusal)
    return format("a link with hugealign, since it cannot be patched: %s", refusal);
  return format("hugealign-patch%s -o OUTPUT -- %s", widen ? " --widen" : "", shell_word(path));
}

static enum reach advise_on(const char *path, const struct elf_file *file, bool widen) {
  const char *obstacle = obstacle_of(file);
  const char *remedy = format("hugealign-run --tmpfs%s", widen ? " --options widen" : "");
  struct stub stub = find_stub(file);
  if (obstacle && stub.is_manual) {
    complain("%s %s, and its stub ignores HUGEALIGN: the program itself decides", path, obstacle);
    return REACH_NONE;
  }
  if (obstacle && stub.present && !gains_privileges(file))
    return REACH_OWN_STUB;
  if (obstacle) {
    complain("%s %s, so no library can be loaded into it. Use: %s", path, obstacle,
             gains_privileges(file) || widen ? patch_command(path, file, widen) : remedy);
    return REACH_NONE;
  }
  struct prediction p = predict_file(file, thp_size(), widen);
  if (eligible_share(&p.aligned) - eligible_share(&p.worst) >= NOTABLE_GAIN)
    complain("%s loads at an unaligned address, so as little as %s of its code may be huge. For "
             "%s, use: %s, or %s",
             path, eligible_text(&p.worst), eligible_text(&p.aligned), remedy,
             patch_command(path, file, widen));
  return REACH_LIBRARY;
}

enum reach advise(const char *command, bool widen) {
  const char *path = find_in_path(command);
  if (!path)
    return REACH_LIBRARY;
  struct elf_file file;
  enum reach reach =
      open_elf(AT_FDCWD, path, &file).message ? REACH_LIBRARY : advise_on(path, &file, widen);
  close_elf(&file);
  return reach;
}
