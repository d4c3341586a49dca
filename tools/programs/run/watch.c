// SPDX-License-Identifier: MIT
//
// An upgrade renames a new file over the original, and the kernel then detaches our mount. No code
// of ours is in the command to delete the copy, as lib/proc/staged.h requires. So a small process
// stays beside it. It has no capabilities, and none of the command's descriptors or arguments.

#include "lib/base/text.h"
#include "lib/proc/child.h"
#include "lib/proc/pids.h"
#include "lib/proc/staged.h"
#include "lib/proc/system.h"
#include "run.h"
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/sysmacros.h>
#include <syslog.h>
#include <unistd.h>

#define POLL_PERIOD_MS 1000 // before Linux 5.3, which has no pidfd

struct watch {
  const struct staging *staging;
  char **argv;
  pid_t command;
  dev_t device;
  struct upgrade_watch upgrades; // a copy for each candidate, with no name unless it is staged
};

// The arguments may hold a password, which the command wipes from its own, and pgrep -f would count
// us.
static void show_only_our_name(char **argv) {
  char *end = argv[0] + strlen(argv[0]) + 1;
  for (char **word = argv + 1; *word; word++)
    end = *word + strlen(*word) + 1;
  memset(argv[0], 0, end - argv[0]);
  snprintf(argv[0], end - argv[0], WATCHER_NAME);
  prctl(PR_SET_NAME, WATCHER_NAME, 0, 0, 0);
}

// In here the path leads to the copy, so the original is reached through its descriptor.
static void watch_originals(struct watch *watch) {
  const struct staging *staging = watch->staging;
  watch->upgrades = start_upgrade_watch(staging->directory_fd);
  for (size_t i = 0; i < staging->count; i++) {
    const struct candidate *c = &staging->candidates[i];
    watch_copy(&watch->upgrades,
               (struct watched_copy){format("/proc/self/fd/%d", c->file.fd), c->file.status,
                                     c->fate == FATE_STAGED ? copy_name(i) : NULL});
  }
}

// Pipes and sockets that we held would not close when the command closes them.
static void close_foreign_descriptors(const struct watch *watch) {
  const struct staging *staging = watch->staging;
  DIR *descriptors = opendir("/proc/self/fd");
  for (const struct dirent *entry; descriptors && (entry = readdir(descriptors));) {
    int fd = (int)number_in(entry->d_name, staging->directory_fd);
    bool is_ours = fd == staging->directory_fd || fd == dirfd(descriptors);
    for (size_t i = 0; i < staging->count; i++)
      is_ours |= fd == staging->candidates[i].file.fd;
    if (!is_ours)
      close(fd);
  }
  if (descriptors)
    closedir(descriptors);
}

static void log_upgrade(const struct watch *watch, size_t index, const char *consequence) {
  syslog(LOG_NOTICE, "%s %s. Restart what hugealign-run started as process %d",
         printable(watch->staging->candidates[index].path), consequence, watch->command);
}

// A rename shows in the mounts and not in the paths, since a mount moves along with its folder.
static void delete_outdated_copies(struct watch *watch) {
  const char *mounts = read_text("/proc/self/mountinfo");
  for (size_t i = 0; i < watch->staging->count && *mounts; i++)
    if (!strstr(mounts, format(" 0:%u /%s ", minor(watch->device), copy_name(i))) &&
        unlinkat(watch->staging->directory_fd, copy_name(i), 0) == 0)
      log_upgrade(watch, i, "was replaced, and processes that run the old code have lost its path");
  for (size_t i; delete_outdated_copy(&watch->upgrades, &i);)
    log_upgrade(watch, i, "was written to, and even new children still run the old code");
}

// A process other than a watcher that has the copies mounted, or 0. One pass over /proc can miss a
// daemon that forks twice: it lists the parent, which then forks and exits before its turn. So
// whenever a process turns out to have gone, there is another pass for those that are new.
static pid_t find_user_of_copies(dev_t device, pid_t likely) {
  pid_t found = has_staging_mount(likely, device) ? likely : 0;
  struct pids all = {0};
  for (size_t next = 0, gone = 1; gone && !found;) {
    add_all_pids(&all);
    for (gone = 0; next < all.count && !found; next++) {
      pid_t pid = all.list[next].number;
      struct scope scope = open_scope();
      if (has_staging_mount(pid, device) && strcmp(command_of(pid), WATCHER_NAME) != 0)
        found = pid;
      gone += !*read_text(format("/proc/%d/mountinfo", pid));
      close_scope(scope);
    }
  }
  free(all.list);
  return found;
}

static _Noreturn void keep_watch(struct watch *watch) {
  enum { MOUNTS, ORIGINALS, USER };
  struct pollfd events[3] = {[MOUNTS] = {open("/proc/self/mountinfo", O_RDONLY), POLLPRI, 0},
                             [ORIGINALS] = {watch->upgrades.inotify_fd, POLLIN, 0}};
  for (pid_t user = watch->command; user;) {
    struct scope scope = open_scope();
    user = find_user_of_copies(watch->device, user);
    delete_outdated_copies(watch);
    events[USER] = (struct pollfd){open_pidfd(user), POLLIN, 0};
    bool has_just_gone = events[USER].fd < 0 && errno == ESRCH;
    if (user && !has_just_gone)
      poll(events, COUNT_OF(events), events[USER].fd < 0 ? POLL_PERIOD_MS : -1);
    close(events[USER].fd);
    close_scope(scope);
  }
  _exit(0);
}

// Twice removed and in a session of its own, so that the command neither waits for it nor signals
// it. The launcher goes on only when the last of its descriptors is closed here.
static int start_watcher(const void *argument) {
  struct watch watch = *(const struct watch *)argument;
  show_only_our_name(watch.argv);
  // It holds the only writable way to the copies, which the command must not reach through /proc.
  if (drop_capabilities() || prctl(PR_SET_DUMPABLE, 0, 0, 0, 0) != 0)
    return 1;
  pid_t watcher = fork();
  if (watcher != 0)
    return watcher < 0;
  if (setsid() < 0 || chdir("/") != 0)
    _exit(1);
  openlog(WATCHER_NAME, 0, LOG_DAEMON);
  close_foreign_descriptors(&watch);
  watch_originals(&watch);
  keep_watch(&watch);
}

bool watch_for_upgrades(const struct staging *staging, char **argv) {
  // The watcher would become the command's own child.
  int adopts_orphans = 0;
  prctl(PR_GET_CHILD_SUBREAPER, &adopts_orphans, 0, 0, 0);
  struct stat status;
  return getpid() != 1 && !adopts_orphans && fstat(staging->directory_fd, &status) == 0 &&
         output_of_child(start_watcher,
                         &(struct watch){staging, argv, getpid(), status.st_dev, {0}});
}
