// SPDX-License-Identifier: MIT
#ifndef HUGEALIGN_PROC_STAGED_H
#define HUGEALIGN_PROC_STAGED_H

// Copies once they are staged. After an upgrade a process still maps its copy, which nobody has
// deleted, and needrestart looks for deleted files. So a copy is deleted as soon as its original
// changes.

#include "runtime/plan/basics.h"
#include <sys/stat.h>

// The source of the tmpfs that files are staged on, by which others recognise it.
#define STAGING_SOURCE "hugealign"

// The name of the process that stays beside staged files, to notice their upgrade.
#define WATCHER_NAME "hugealign-watch"

// Whether the mount namespace of PID has a staged file on DEVICE.
bool has_staging_mount(int pid, dev_t device);

struct watched_copy {
  const char *original; // a path to it
  struct stat status;   // when it was copied
  const char *name;     // of the copy; null once that is deleted
};

struct upgrade_watch {
  int directory_fd; // which the names of the copies are relative to
  int inotify_fd;   // readable when it is time to call delete_outdated_copy()
  struct watched_copy *copies;
  size_t count;
};

struct upgrade_watch start_upgrade_watch(int directory_fd);
void watch_copy(struct upgrade_watch *watch, struct watched_copy copy);

// Makes the descriptor readable when the file that is now at PATH changes or goes.
void watch_path(const struct upgrade_watch *watch, const char *path);

// Deletes one, and gives its index. Returns false if all that are left are up to date.
bool delete_outdated_copy(struct upgrade_watch *watch, size_t *index);

#endif
