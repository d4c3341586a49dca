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

void choose_candidates(struct staging *staging, const struct file_list *files) {
  staging->candidates = allocated(calloc(files->count + 1, sizeof *staging->candidates));
  staging->count = files->count;
  for (size_t i = 0; i < files->count; i++)
    judge_for_staging(&staging->candidates[i], files->paths[i], staging->widen ? "widen" : NULL);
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
struct hindrance memory_against_staging(const struct staging *staging) {
  uint64_t needed = 0;
  for (size_t i = 0; i < staging->count; i++)
    if (staging->candidates[i].fate == FATE_CHOSEN)
      needed += align_up(size_of_copy(&staging->candidates[i]), thp_size());
  struct limit spare = memory_to_spare();
  if (needed <= spare.bytes / 2)
    return NO_HINDRANCE;
  struct occasion shortage = {
      .detail = format("%s, which is over half of the %s that %s has", size_text(needed),
                       size_text(spare.bytes), spare.path ? "the cgroup" : "this machine"),
      .advice =
          spare.path ? format("raise %s", spare.path) : "free some memory, or strip the files",
  };
  return hindrance_on(HINDRANCE_MEMORY_SHORT, shortage);
}

// A bind mount inherits its flags from the mount that it is taken from. So that one is read-only
// for the moment.
static struct hindrance bind_copy(const struct candidate *c, int directory_fd, const char *name) {
  // An upgrade may have come between reading the file and binding over its path.
  if (!is_unchanged(c, c->place_fd))
    return hindrance_of(HINDRANCE_UPGRADED);
  const char *directory = format("/proc/self/fd/%d", directory_fd);
  unsigned long remount = MS_REMOUNT | MS_BIND | MS_NODEV;
  bool bound = mount(NULL, directory, NULL, remount | MS_RDONLY, NULL) == 0 &&
               mount(format("%s/%s", directory, name), format("/proc/self/fd/%d", c->place_fd),
                     NULL, MS_BIND, NULL) == 0;
  struct occasion failure = {.detail = failure_text("mount over", "it")};
  mount(NULL, directory, NULL, remount, NULL);
  return bound ? NO_HINDRANCE : hindrance_on(HINDRANCE_COPY_FAILED, failure);
}

static void leave_alone(struct candidate *c, struct hindrance hindrance) {
  c->fate = FATE_LEFT_ALONE;
  c->hindrance = hindrance;
}

static void stage_one(const struct staging *staging, size_t index) {
  struct candidate *c = &staging->candidates[index];
  const char *name = copy_name(index);
  struct hindrance hindrance = write_copy(c, staging->directory_fd, name, staging->huge);
  if (!hindrance.kind)
    hindrance = bind_copy(c, staging->directory_fd, name);
  close(c->place_fd);
  c->fate = FATE_STAGED;
  if (hindrance.kind) {
    unlinkat(staging->directory_fd, name, 0);
    leave_alone(c, hindrance);
  }
}

// The tmpfs hides a folder while it is mounted there, so the originals are opened before that.
static void open_places(struct staging *staging) {
  for (struct candidate *c = staging->candidates; c < staging->candidates + staging->count; c++)
    if (c->fate == FATE_CHOSEN && (c->place_fd = open(c->path, O_PATH | O_CLOEXEC)) < 0)
      leave_alone(c,
                  hindrance_of(errno == EMFILE ? HINDRANCE_DESCRIPTOR_LIMIT : HINDRANCE_UPGRADED));
}

struct hindrance stage_chosen(struct staging *staging) {
  struct refusal refusal = enter_namespace();
  if (refusal.step)
    return explain_refusal(refusal);
  open_places(staging);
  const char *directory;
  if ((refusal = mount_staging(staging->huge, &directory)).step)
    return explain_refusal(refusal);
  staging->directory_fd = open(directory, O_PATH | O_DIRECTORY | O_CLOEXEC);
  for (size_t i = 0; i < staging->count && staging->directory_fd >= 0; i++)
    if (staging->candidates[i].fate == FATE_CHOSEN)
      stage_one(staging, i);
  umount2(directory, MNT_DETACH);
  return staging->directory_fd < 0 ? hindrance_of(HINDRANCE_DESCRIPTOR_LIMIT) : NO_HINDRANCE;
}
