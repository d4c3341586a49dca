// SPDX-License-Identifier: MIT
//
// An upgrade renames a new file over the original, and the kernel then detaches our mount. The
// process runs on, but its mapping is of the copy, which nobody has deleted. needrestart and its
// kin look for "(deleted)", so a security update would go unnoticed. No code of ours is in the
// command to mend that. So a small process stays beside it, and deletes a copy once its mount is
// gone.

#include "lib/base/text.h"
#include "lib/proc/child.h"
#include "lib/proc/mounts.h"
#include "lib/proc/system.h"
#include "stage.h"
#include <dirent.h>
#include <fcntl.h>
#include <poll.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#define WATCHER_NAME "hugealign-watch"
#define PIDFD_OPEN 434      // on every architecture, from Linux 5.3
#define POLL_PERIOD_MS 1000 // before that

struct watch {
  const struct staging *staging;
  pid_t command;
  dev_t device;
};

// Pipes and sockets that we held would not close when the command closes them.
static void close_all_but(int kept) {
  DIR *descriptors = opendir("/proc/self/fd");
  for (const struct dirent *entry; descriptors && (entry = readdir(descriptors));) {
    int fd = (int)number_in(entry->d_name, kept);
    if (fd != kept && fd != dirfd(descriptors))
      close(fd);
  }
  if (descriptors)
    closedir(descriptors);
}

// The command, or if that has gone, as a daemon's first process does, another user of the copies.
static pid_t find_user_of_copies(const struct watch *watch, pid_t last) {
  uint64_t device = mapping_device(watch->device);
  if (has_staging_mount(last, device))
    return last;
  pid_t found = 0;
  DIR *processes = opendir("/proc");
  for (const struct dirent *entry; processes && !found && (entry = readdir(processes));) {
    pid_t pid = (pid_t)number_in(entry->d_name, 0);
    if (pid && has_staging_mount(pid, device) &&
        !line_value(read_text(format("/proc/%d/comm", pid)), WATCHER_NAME))
      found = pid;
  }
  if (processes)
    closedir(processes);
  return found;
}

static void delete_detached_copies(const struct watch *watch) {
  const struct staging *staging = watch->staging;
  for (size_t i = 0; i < staging->count; i++) {
    struct stat now;
    if (staging->candidates[i].fate == FATE_STAGED &&
        (stat(staging->candidates[i].path, &now) != 0 || now.st_dev != watch->device))
      unlinkat(staging->directory_fd, copy_name(i), 0);
  }
}

static _Noreturn void keep_watch(const struct watch *watch) {
  struct pollfd events[2] = {{open("/proc/self/mountinfo", O_RDONLY), POLLPRI, 0}};
  for (pid_t user = watch->command; user;) {
    struct scope scope = open_scope();
    user = find_user_of_copies(watch, user);
    delete_detached_copies(watch);
    events[1] = (struct pollfd){(int)syscall(PIDFD_OPEN, user, 0), POLLIN, 0};
    if (user)
      poll(events, COUNT_OF(events), events[1].fd < 0 ? POLL_PERIOD_MS : -1);
    close(events[1].fd);
    close_scope(scope);
  }
  _exit(0);
}

// Twice removed and in a session of its own, so that the command neither waits for it nor signals
// it.
static int start_watcher(const void *argument) {
  const struct watch *watch = argument;
  if (fork() != 0)
    return 0;
  prctl(PR_SET_NAME, WATCHER_NAME, 0, 0, 0);
  // It holds the only writable way to the copies, which the command must not reach through /proc.
  prctl(PR_SET_DUMPABLE, 0, 0, 0, 0);
  if (setsid() < 0 || chdir("/") != 0)
    _exit(1);
  close_all_but(watch->staging->directory_fd);
  keep_watch(watch);
}

bool watch_for_upgrades(const struct staging *staging) {
  // The watcher would become the command's own child.
  int adopts_orphans = 0;
  prctl(PR_GET_CHILD_SUBREAPER, &adopts_orphans, 0, 0, 0);
  struct stat status;
  return getpid() != 1 && !adopts_orphans && fstat(staging->directory_fd, &status) == 0 &&
         output_of_child(start_watcher, &(struct watch){staging, getpid(), status.st_dev});
}
