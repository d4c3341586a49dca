// SPDX-License-Identifier: MIT
//
// After an upgrade the service still maps the copy, which nobody has deleted, and needrestart looks
// for deleted files. So a copy is deleted as soon as its original changes. That also keeps it from
// being bound over the new file for a later command, such as ExecReload=.

#include "watch.h"
#include "lib/base/memory.h"
#include "lib/base/text.h"
#include "lib/cli/program.h"
#include "lib/proc/mounts.h"
#include <cap-ng.h>
#include <limits.h>
#include <poll.h>
#include <sys/inotify.h>
#include <sys/prctl.h>
#include <unistd.h>

// For what inotify does not tell: a folder above the file is renamed, or it has run out of watches.
#define LOOK_AGAIN_MS 10000

void add_to_watch(struct watch *watch, struct watched file) {
  watch->files = with_one_more(watch->files, watch->count, sizeof *watch->files);
  watch->files[watch->count++] = file;
}

// Not by the time of the last change of status, which a backup's hard link would move.
static bool has_changed(const struct watched *file) {
  struct stat now;
  const struct stat *then = &file->status;
  return stat(file->path, &now) != 0 || now.st_dev != then->st_dev || now.st_ino != then->st_ino ||
         now.st_size != then->st_size || now.st_mtim.tv_sec != then->st_mtim.tv_sec ||
         now.st_mtim.tv_nsec != then->st_mtim.tv_nsec;
}

static void look_at(struct watched *file) {
  if (!file->is_library && has_changed(file)) {
    unlink(file->dependent);
    complain("%s has changed. The service runs the old code until it is restarted", file->path);
    file->dependent = NULL;
  } else if (file->is_library && access(file->path, F_OK) != 0) {
    // Or the loader would complain in each program that the service starts.
    if (truncate(file->dependent, 0) == 0)
      complain("%s is gone, and is no longer preloaded", file->path);
    file->dependent = NULL;
  }
}

static void look_at_all(struct watch *watch, int events) {
  for (struct watched *file = watch->files; file < watch->files + watch->count; file++) {
    if (!file->dependent)
      continue;
    // Anew each time, since an upgrade gives a library another inode.
    inotify_add_watch(events, file->path, IN_ATTRIB | IN_MODIFY | IN_MOVE_SELF | IN_DELETE_SELF);
    look_at(file);
  }
}

// Root owns each folder on the way to these files, so it needs no capability.
void watch_in_background(struct watch *watch) {
  capng_clear(CAPNG_SELECT_BOTH);
  if (capng_apply(CAPNG_SELECT_BOTH) != 0)
    die("cannot drop the capabilities");
  int events = inotify_init1(IN_CLOEXEC);
  look_at_all(watch, events); // an upgrade may have come while its file was being copied
  if (daemon(0, 1) != 0)
    die("%s", failure_text("start", "the watcher"));
  prctl(PR_SET_NAME, WATCHER_NAME, 0, 0, 0);
  for (;;) {
    char discarded[sizeof(struct inotify_event) + NAME_MAX + 1];
    if (poll(&(struct pollfd){events, POLLIN, 0}, 1, LOOK_AGAIN_MS) > 0 &&
        read(events, discarded, sizeof discarded) < 0)
      die("%s", failure_text("read", "the changes to files"));
    look_at_all(watch, events);
  }
}
