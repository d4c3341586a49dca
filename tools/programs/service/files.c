// SPDX-License-Identifier: MIT

#include "lib/base/text.h"
#include "lib/cli/program.h"
#include "lib/inspect/inspection.h"
#include "lib/proc/system.h"
#include "service.h"
#include <limits.h>
#include <pwd.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

// A service may have mounts of its own, and so another file than ours at the same path.
static bool sees_our_file(int pid, const char *path) {
  struct stat theirs;
  return stat(format("/proc/%d/root%s", pid, path), &theirs) == 0 &&
         (is_same_inode(path, &theirs) || has_staging_mount(pid, theirs.st_dev));
}

static void add_mapped_file(struct file_list *files, const struct service *service, int pid,
                            const struct mapping *m) {
  char *path = copy_text(m->path), *mark = strstr(path, DELETED);
  if (mark && !mark[strlen(DELETED)])
    *mark = '\0';
  if (strcmp(path, "/") == 0) // an upgrade has taken a copy's mount away, and with it its name
    die("%s runs code from before an upgrade. Restart it first", service->name);
  if (*path == '/' && !has_file(files, path) && sees_our_file(pid, path))
    add_file(files, path);
}

// Returns whether any process could be read.
static bool add_running_files(struct file_list *files, const struct service *service) {
  bool has_read = false;
  struct pids pids = processes_of(service);
  for (size_t p = 0; p < pids.count; p++) {
    struct process process;
    has_read |= !open_process(pids.list[p].number, &process);
    for (size_t i = 0; i < process.mapping_count; i++)
      if (process.mappings[i].access & PF_X)
        add_mapped_file(files, service, process.pid, &process.mappings[i]);
    close_process(&process);
  }
  return has_read;
}

// A file names its own loader, and that is run. So root does not run it.
static void add_needed_files(struct file_list *files, const struct service *service,
                             const char *path) {
  const struct passwd *entry = getpwnam(property(service, "User"));
  struct identity user = {0};
  if (geteuid() == 0)
    user = find_user(entry && entry->pw_uid != 0 ? property(service, "User") : "nobody");
  add_file(files, path);
  if (!reason_to_distrust(path) && add_libraries_of(files, path, &user).kind)
    complain("the loader cannot list the libraries of %s. Name them with --with", path);
}

// The resolved file that COMMAND runs, or null. A script is read only if root can trust it.
static const char *file_run_by(const char *command) {
  char path[PATH_MAX];
  command = command ? find_in_path(command) : NULL;
  if (!command || !realpath(command, path))
    return NULL;
  return reason_to_distrust(path) || realpath(program_behind(copy_text(path)), path)
             ? copy_text(path)
             : NULL;
}

static struct file_list find_files(const struct service *service, const struct file_list *with) {
  struct file_list files = {0};
  for (size_t i = 0; i < with->count; i++)
    add_needed_files(&files, service, with->paths[i]);
  bool has_read = false;
  for (const struct service *instance = instances_of(service); instance->name; instance++)
    has_read |= add_running_files(&files, instance);
  if (!has_read && !with->count)
    complain("%s %s, so only its command is known. If that starts a larger program, name it with "
             "--with",
             service->name, geteuid() == 0 ? "is not running" : "cannot be read or is not running");
  const char *program = has_read ? NULL : file_run_by(program_started_by(service));
  if (program)
    add_needed_files(&files, service, program);
  return files;
}

static bool may_be_used(const char *path, bool is_named) {
  const char *doubt =
      can_be_named(path) ? reason_to_distrust(path) : "a unit file cannot name that path";
  struct stat status;
  if (doubt && (is_named || (stat(path, &status) == 0 && (uint64_t)status.st_size >= thp_size())))
    complain("%s is left out: %s", path, doubt);
  return !doubt;
}

static void keep_files_that_gain(struct enabled *enabled, const struct file_list *with) {
  struct plan plan;
  plan_inside(&plan, enabled);
  enabled->file_count = 0;
  for (const struct candidate *c = plan.files.candidates;
       c < plan.files.candidates + plan.files.count; c++) {
    if (c->planned_bytes) {
      enabled->files[enabled->file_count++] = c->path;
      complain("%s: %s of %s of code will be on huge pages", c->path,
               percent_text(c->planned_bytes, c->code_bytes), size_text(c->code_bytes));
    } else if (c->cause.kind && (has_file(with, c->path) || c->cause.kind != CAUSE_TOO_SMALL)) {
      complain("%s is left out: %s", c->path, cause_text(c->cause));
    }
  }
  if (!enabled->file_count && plan.request.code == CODE_TMPFS) {
    complain("no file can be staged, so the code stays on small pages");
    enabled->code = "none";
  }
  free_plan(&plan);
}

void choose_files(const struct service *service, const struct file_list *with,
                  struct enabled *enabled) {
  struct file_list files = find_files(service, with);
  enabled->files = scoped(calloc(files.count + 1, sizeof *enabled->files));
  // In an order that does not depend on addresses, so that the same service gives the same text.
  if (files.count)
    qsort(files.paths, files.count, sizeof *files.paths, by_first_string);
  for (size_t i = 0; i < files.count; i++)
    if (may_be_used(files.paths[i], has_file(with, files.paths[i])))
      enabled->files[enabled->file_count++] = files.paths[i];
  free(files.paths);
  keep_files_that_gain(enabled, with);
}
