// SPDX-License-Identifier: MIT

#include "files.h"
#include "layout.h"
#include "lib/base/text.h"
#include "lib/cli/program.h"
#include "lib/launch/plan.h"
#include "lib/proc/child.h"
#include "lib/proc/mounts.h"
#include "lib/proc/process.h"
#include "lib/proc/system.h"
#include "lib/stage/candidate.h"
#include "record.h"
#include "trust.h"
#include "unit_files.h"
#include <pwd.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

// A service may have mounts of its own, and so another file than ours at the same path.
static bool sees_our_file(int pid, const char *path) {
  struct stat theirs;
  return stat(format("/proc/%d/root%s", pid, path), &theirs) == 0 &&
         (is_same_inode(path, &theirs) || has_staging_mount(pid, mapping_device(theirs.st_dev)));
}

static void add_mapped_file(struct file_list *files, const struct unit *unit, int pid,
                            const struct mapping *m) {
  char *path = copy_text(m->path), *mark = strstr(path, DELETED);
  if (mark && !mark[strlen(DELETED)])
    *mark = '\0';
  if (strcmp(path, "/") == 0) // an upgrade has taken a copy's mount away, and with it its name
    die("%s runs code from before an upgrade. Restart it first", unit->name);
  if (*path == '/' && !has_file(files, path) && sees_our_file(pid, path))
    add_file(files, path);
}

// Returns whether any process could be read.
static bool add_running_files(struct file_list *files, const struct unit *unit) {
  bool has_read = false;
  for (const int *pid = processes_of(unit); *pid; pid++) {
    struct process process;
    has_read |= !open_process(*pid, &process);
    for (size_t i = 0; i < process.mapping_count; i++)
      if (process.mappings[i].access & PF_X)
        add_mapped_file(files, unit, *pid, &process.mappings[i]);
    close_process(&process);
  }
  return has_read;
}

struct search {
  const char *user, *command; // COMMAND may be null
  const struct file_list *with;
};

// A file names its own interpreter and loader, and the loader is run. So root does none of this.
static int print_needed_files(const void *argument) {
  const struct search *search = argument;
  struct identity user = find_user(search->user);
  if (geteuid() == 0 && become(&user))
    return 1;
  struct file_list files = {0};
  if (search->command && find_in_path(search->command))
    add_file(&files, program_behind(find_in_path(search->command)));
  for (size_t i = 0; i < search->with->count; i++)
    add_file(&files, search->with->paths[i]);
  for (size_t i = 0, roots = files.count; i < roots; i++)
    if (add_libraries_of(&files, files.paths[i], &(struct identity){0}).kind)
      complain("the loader cannot list the libraries of %s. Name them with --with", files.paths[i]);
  for (size_t i = 0; i < files.count; i++)
    puts(files.paths[i]);
  return 0;
}

static const char *unprivileged_user_for(const struct unit *unit) {
  const struct passwd *entry = getpwnam(unit_property(unit, "User"));
  return entry && entry->pw_uid != 0 ? unit_property(unit, "User") : "nobody";
}

static void add_needed_files(struct file_list *files, const struct search *search) {
  const char *listing = output_of_child(print_needed_files, search);
  if (!listing)
    die("cannot look for libraries as the user %s", search->user);
  char *rest = copy_text(listing);
  for (const char *path; (path = strsep(&rest, "\n"));)
    add_file(files, path);
}

static struct file_list find_files(const struct unit *unit, const struct file_list *with) {
  struct file_list files = {0};
  for (size_t i = 0; i < with->count; i++)
    add_file(&files, with->paths[i]);
  bool has_read = false;
  for (const struct unit *instance = instances_of(unit); instance->name; instance++)
    has_read |= add_running_files(&files, instance);
  if (!has_read && !with->count)
    complain("%s %s, so only its command is known. If that starts a larger program, name it with "
             "--with",
             unit->name, geteuid() == 0 ? "is not running" : "cannot be read or is not running");
  struct search search = {unprivileged_user_for(unit), has_read ? NULL : unit_command(unit), with};
  if (search.command || with->count)
    add_needed_files(&files, &search);
  return files;
}

static bool gains(const char *path, bool is_named, const struct enabled *enabled) {
  struct candidate c;
  if (stages_code(enabled))
    judge_for_staging(&c, path, enabled->options);
  else
    judge_for_preloading(&c, path, enabled->options);
  bool is_chosen = c.planned_bytes != 0;
  if (is_chosen)
    complain("%s: %s of %s of code will be on huge pages", path,
             percent_text(c.planned_bytes, c.code_bytes), size_text(c.code_bytes));
  else if (c.hindrance.kind && (is_named || c.hindrance.kind != HINDRANCE_TOO_SMALL))
    complain("%s is left out: %s", path, hindrance_text(c.hindrance));
  free_candidate(&c);
  return is_chosen;
}

static bool is_fit(const char *path, bool is_named, const struct enabled *enabled) {
  const char *doubt =
      can_be_named(path) ? reason_to_distrust(path) : "a unit file cannot name that path";
  if (!doubt)
    return gains(path, is_named, enabled);
  struct stat status;
  if (is_named || (stat(path, &status) == 0 && (uint64_t)status.st_size >= thp_size()))
    complain("%s is left out: %s", path, doubt);
  return false;
}

static int compare_paths(const void *a, const void *b) {
  return strcmp(*(const char *const *)a, *(const char *const *)b);
}

void choose_files(const struct unit *unit, const struct file_list *with, struct enabled *enabled) {
  struct file_list files = find_files(unit, with);
  enabled->files = scoped(calloc(files.count + 1, sizeof *enabled->files));
  // In an order that does not depend on addresses, so that the same service gives the same text.
  if (files.count)
    qsort(files.paths, files.count, sizeof *files.paths, compare_paths);
  for (size_t i = 0; i < files.count; i++)
    if (is_fit(files.paths[i], has_file(with, files.paths[i]), enabled))
      enabled->files[enabled->file_count++] = files.paths[i];
  free(files.paths);
}
