// SPDX-License-Identifier: MIT

#include "staged.h"
#include "lib/base/memory.h"
#include "lib/base/text.h"
#include "system.h"
#include <string.h>
#include <sys/inotify.h>
#include <sys/sysmacros.h>
#include <unistd.h>

// A line is "ID PARENT MAJOR:MINOR ROOT PLACE ... - TYPE SOURCE ...", with blanks in paths escaped.
bool has_staging_mount(int pid, dev_t device) {
  if (major(device) != 0) // then it is no tmpfs
    return false;
  struct scope scope = open_scope();
  const char *number = format(" 0:%u /", minor(device));
  char *rest = copy_text(read_text(format("/proc/%d/mountinfo", pid)));
  bool found = false;
  for (const char *line; !found && (line = strsep(&rest, "\n"));)
    found = strstr(line, number) && strstr(line, " - tmpfs " STAGING_SOURCE " ");
  close_scope(scope);
  return found;
}

struct upgrade_watch start_upgrade_watch(int directory_fd) {
  return (struct upgrade_watch){directory_fd, inotify_init1(IN_NONBLOCK | IN_CLOEXEC), NULL, 0};
}

void watch_path(const struct upgrade_watch *watch, const char *path) {
  inotify_add_watch(watch->inotify_fd, path, IN_ATTRIB | IN_MODIFY | IN_MOVE_SELF | IN_DELETE_SELF);
}

void watch_copy(struct upgrade_watch *watch, struct watched_copy copy) {
  watch_path(watch, copy.original);
  APPEND(watch->copies, watch->count, copy);
}

// Not by the time of the last change of status, which a backup's hard link would move.
static bool has_changed(const struct watched_copy *copy) {
  struct stat now;
  const struct stat *then = &copy->status;
  return stat(copy->original, &now) != 0 || now.st_dev != then->st_dev ||
         now.st_ino != then->st_ino || now.st_size != then->st_size || !has_same_mtime(&now, then);
}

bool delete_outdated_copy(struct upgrade_watch *watch, size_t *index) {
  for (char events[4096]; read(watch->inotify_fd, events, sizeof events) > 0;)
    continue;
  for (*index = 0; *index < watch->count; ++*index) {
    struct watched_copy *copy = &watch->copies[*index];
    if (copy->name && has_changed(copy)) {
      unlinkat(watch->directory_fd, copy->name, 0);
      copy->name = NULL;
      return true;
    }
  }
  return false;
}
