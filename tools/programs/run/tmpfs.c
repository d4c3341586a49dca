// SPDX-License-Identifier: MIT
//
// --tmpfs: which files to stage, and what to tell the user. Nothing here stops the command.

#include "tmpfs.h"
#include "lib/base/text.h"
#include "lib/cli/program.h"
#include "lib/proc/system.h"
#include "lib/stage/stage.h"
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

// Those that the user named come first in FILES. Returns whether all exist.
static bool add_named_files(struct file_list *files, const struct tmpfs_request *request) {
  bool all_exist = true;
  for (size_t i = 0; i < request->with_count; i++) {
    const char *name = request->with[i];
    if (!add_named_file(files, name)) {
      complain("--with %s: %s", name, strerror(errno));
      all_exist = false;
    }
  }
  return all_exist;
}

static bool runs_privileged(const char *path) {
  struct elf_file file;
  open_elf(AT_FDCWD, path, &file);
  bool privileged = is_privileged(&file); // by its mode alone, if it cannot be read
  close_elf(&file);
  return privileged;
}

static struct hindrance find_hindrance(const char *program, const struct options *options) {
  if (needs_user_namespace() && runs_privileged(program))
    return (struct hindrance){"privileged",
                              format("%s would lose its privileges in a user namespace", program),
                              "start it as root"};
  return setting_against_staging(options->force);
}

// Returns whether all is well with the file.
static bool report(const struct candidate *c, bool is_named, bool log) {
  const struct coverage *plan = &c->prediction.aligned;
  bool is_whole = c->huge_bytes == c->prediction.from_file_bytes;
  switch (c->fate) {
  case FATE_TOO_SMALL:
    if (is_named && log)
      complain("%s is not staged: it has too little code for a huge page", c->path);
    return true; // it may have been named for its libraries
  case FATE_LEFT_ALONE:
    complain("%s is not staged: %s", c->path, c->remark);
    return false;
  case FATE_STAGED:
    if (c->remark)
      complain("%s is staged as it is, because %s", c->path, c->remark);
    if (log || !is_whole)
      complain("%s: %s of %s of code is staged on huge pages", c->path,
               percent_text(c->huge_bytes, plan->code_bytes), size_text(plan->code_bytes));
    return is_whole;
  case FATE_STAGED_BEFORE:
    if (log)
      complain("%s is staged already", c->path);
    return true;
  case FATE_CHOSEN:
    break;
  }
  return false;
}

static struct hindrance stage(struct staging *staging, const char *program,
                              const struct options *options) {
  if (!count_with_fate(staging, FATE_CHOSEN))
    return NO_HINDRANCE;
  struct hindrance hindrance = find_hindrance(program, options);
  if (!hindrance.cause)
    hindrance = stage_chosen(staging);
  if (count_with_fate(staging, FATE_STAGED) && !watch_for_upgrades(staging) && options->log)
    complain("nothing watches for upgrades, so needrestart will not flag this process");
  return hindrance;
}

bool stage_command(const char *command, const struct tmpfs_request *request,
                   const struct options *options) {
  if (!find_in_path(command) || access(find_in_path(command), F_OK) != 0)
    return true; // exec says so
  struct file_list files = {0};
  bool all_well = add_named_files(&files, request);
  size_t named_count = files.count;
  const char *program = program_behind(find_in_path(command));
  add_file(&files, program);
  for (size_t i = 0, roots = files.count; i < roots; i++)
    if (!add_libraries_of(&files, files.paths[i], &request->user))
      complain(
          "the libraries of %s are not staged: its loader cannot list them. Name them with --with",
          files.paths[i]);

  struct staging staging = {.huge = true, .widen = options->widen};
  choose_candidates(&staging, &files);
  struct hindrance hindrance = stage(&staging, program, options);
  for (size_t i = 0; i < staging.count; i++)
    all_well &= report(&staging.candidates[i], i < named_count, options->log);
  if (hindrance.cause)
    complain("nothing is staged: %s. Remedy: %s", hindrance.message, hindrance.remedy);
  if (count_with_fate(&staging, FATE_TOO_SMALL) == staging.count) {
    complain("nothing is staged: no file has enough code for a huge page. Name the large programs "
             "and libraries that %s starts with --with",
             program);
    all_well = false;
  }
  free_staging(&staging);
  free(files.paths);
  return all_well;
}
