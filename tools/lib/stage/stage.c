// SPDX-License-Identifier: MIT
//
// On a tmpfs with huge=always, a file's pages are huge from the moment they are written, on any
// kernel in service, and the loader's ordinary mapping gets them with no help from a stub. Bound
// over the original, the copy keeps its path, so every tool that opens that path still finds it.

#include "stage.h"
#include "lib/base/memory.h"
#include "lib/base/text.h"
#include "lib/proc/cgroup.h"
#include "lib/proc/system.h"
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/mount.h>
#include <unistd.h>

const char *copy_name(size_t index) {
  return format("%zu", index);
}

void judge_files(struct staging *staging, const struct file_list *files, file_judge *judge,
                 const char *words) {
  free_staging(staging);
  staging->candidates = allocated(calloc(files->count + 1, sizeof *staging->candidates));
  staging->count = files->count;
  for (size_t i = 0; i < files->count; i++)
    judge(&staging->candidates[i], files->paths[i], words);
}

void free_staging(struct staging *staging) {
  for (size_t i = 0; i < staging->count; i++)
    free_candidate(&staging->candidates[i]);
  free(staging->candidates);
}

size_t count_with_fate(const struct staging *staging, enum fate fate) {
  size_t count = 0;
  for (size_t i = 0; i < staging->count; i++)
    count += staging->candidates[i].fate == fate;
  return count;
}

// Past a cgroup's limit, writing to a tmpfs does not fail: it gets a process killed or throttled.
// So the copies may take half of what is left, and the command has the other half.
struct cause memory_against_staging(const struct staging *staging) {
  uint64_t needed = 0;
  for (size_t i = 0; i < staging->count; i++)
    if (staging->candidates[i].fate == FATE_CHOSEN)
      needed += align_up(size_of_copy(&staging->candidates[i]), thp_size());
  struct limit room = memory_to_spare();
  if (needed <= room.bytes / 2)
    return NO_CAUSE;
  return cause_with(
      CAUSE_MEMORY_SHORT,
      .detail = format("%s, which is over half of the %s that %s has", size_text(needed),
                       size_text(room.bytes), room.path ? "the cgroup" : "this machine"),
      .advice = room.path ? format("raise %s", room.path) : "free some memory, or strip the files");
}

static bool is_unchanged(const struct candidate *c) {
  struct stat now;
  const struct stat *then = &c->file.status;
  return fstat(c->place_fd, &now) == 0 && now.st_dev == then->st_dev &&
         now.st_ino == then->st_ino && now.st_ctim.tv_sec == then->st_ctim.tv_sec &&
         now.st_ctim.tv_nsec == then->st_ctim.tv_nsec;
}

// A bind mount inherits its flags from the mount that it is taken from. So that one is read-only
// for the moment.
static struct cause bind_copy(const struct candidate *c, int directory_fd, const char *name) {
  // An upgrade may have come between reading the file and binding over its path.
  if (!is_unchanged(c))
    return cause_of(CAUSE_CHANGED);
  const char *directory = format("/proc/self/fd/%d", directory_fd);
  unsigned long remount = MS_REMOUNT | MS_BIND | MS_NODEV;
  bool bound = mount(NULL, directory, NULL, remount | MS_RDONLY, NULL) == 0 &&
               mount(format("%s/%s", directory, name), format("/proc/self/fd/%d", c->place_fd),
                     NULL, MS_BIND, NULL) == 0;
  struct cause_details failure = {.detail = failure_text("mount over", "it")};
  mount(NULL, directory, NULL, remount, NULL);
  return bound ? NO_CAUSE : make_cause(CAUSE_COPY_FAILED, failure);
}

static void leave_alone(struct candidate *c, struct cause cause) {
  c->fate = FATE_LEFT_ALONE;
  c->cause = cause;
}

static void stage_one(const struct staging *staging, size_t index) {
  struct candidate *c = &staging->candidates[index];
  const char *name = copy_name(index);
  struct cause cause = write_copy(c, staging->directory_fd, name, staging->huge);
  if (!cause.kind)
    cause = bind_copy(c, staging->directory_fd, name);
  close(c->place_fd);
  c->fate = FATE_STAGED;
  if (cause.kind) {
    unlinkat(staging->directory_fd, name, 0);
    leave_alone(c, cause);
  }
}

// The tmpfs hides a folder while it is mounted there, so the originals are opened before that.
static void open_places(struct staging *staging) {
  for (struct candidate *c = staging->candidates; c < staging->candidates + staging->count; c++)
    if (c->fate == FATE_CHOSEN && (c->place_fd = open(c->path, O_PATH | O_CLOEXEC)) < 0)
      leave_alone(c, cause_of(errno == EMFILE ? CAUSE_DESCRIPTOR_LIMIT : CAUSE_CHANGED));
}

struct cause stage_chosen(struct staging *staging) {
  struct cause cause = enter_namespace();
  if (cause.kind)
    return cause;
  open_places(staging);
  const char *directory;
  if ((cause = mount_staging(staging->huge, &directory)).kind)
    return cause;
  staging->directory_fd = open(directory, O_PATH | O_DIRECTORY | O_CLOEXEC);
  for (size_t i = 0; i < staging->count && staging->directory_fd >= 0; i++)
    if (staging->candidates[i].fate == FATE_CHOSEN)
      stage_one(staging, i);
  umount2(directory, MNT_DETACH);
  return staging->directory_fd < 0 ? cause_of(CAUSE_DESCRIPTOR_LIMIT) : NO_CAUSE;
}
