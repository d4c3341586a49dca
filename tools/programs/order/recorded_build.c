// SPDX-License-Identifier: MIT
//
// Samples in another build land in the wrong functions, and nothing in the list would show it.

#include "lib/base/memory.h"
#include "lib/base/text.h"
#include "lib/cli/program.h"
#include "order.h"
#include <fcntl.h>
#include <inttypes.h>
#include <linux/fs.h>
#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/sysmacros.h>
#include <unistd.h>

static bool is_our_id(const struct profile *profile, const char *id) {
  const char *ids[] = {profile->realigned.old_build_id, profile->realigned.new_build_id};
  // perf keeps 20 bytes, and pads a shorter id.
  for (size_t i = 0; i < COUNT_OF(ids); i++)
    if (ids[i] && strncmp(id, ids[i], min_u64(strlen(ids[i]), 40)) == 0)
      return true;
  return false;
}

// "ID PATH", with blanks for an id that is not known.
static void take_build_id(void *context, char *line) {
  struct recorded_build *build = context;
  const char *path = strchr(line, '/');
  if (!path)
    return;
  bool has_our_name = strcmp(basename(path), basename(build->profile->path)) == 0;
  bool has_our_id = is_our_id(build->profile, line);
  if (has_our_id || (has_our_name && *line == ' '))
    APPEND(build->files, build->count,
           (struct recorded_file){copy_text(path), has_our_id && build->data.has_build_ids});
  else if (has_our_name)
    build->other_build = copy_text(line);
}

struct recorded_build find_recorded_build(const struct profile *profile, const char *recording) {
  struct recorded_build build = {profile, recording, .data = inspect_perf_data(recording)};
  run_perf((const char *[]){"perf", "buildid-list", "-i", recording, "-H", NULL}, take_build_id,
           &build);
  if (!build.count && build.other_build)
    die("%s is a recording of another build (%s). Name that file, or record this one", recording,
        build.other_build);
  if (!build.count)
    die("%s has no samples in %s. Record it with: perf record -e cpu-clock -- COMMAND", recording,
        profile->path);
  return build;
}

const struct recorded_file *our_file_at(const struct recorded_build *build, const char *path) {
  for (size_t i = 0; i < build->count; i++)
    if (strcmp(build->files[i].path, path) == 0)
      return &build->files[i];
  return NULL;
}

// IDENTITY is "MAJOR:MINOR INODE GENERATION". A new file often gets the number of the inode that
// the old one has just freed, but not its generation. Another device tells nothing: a staged copy
// and a file in a container have that.
static bool is_another_inode(int fd, const struct stat *status, const char *identity) {
  unsigned major, minor, generation_now[2] = {0}; // the ioctl's number promises a long
  uint64_t inode, generation;
  // NOLINTNEXTLINE(cert-err34-c): perf prints these numbers, and they fit
  if (sscanf(identity, "%x:%x %" SCNu64 " %" SCNu64, &major, &minor, &inode, &generation) != 4 ||
      makedev(major, minor) != status->st_dev)
    return false;
  return inode != status->st_ino ||
         (generation && ioctl(fd, FS_IOC_GETVERSION, generation_now) == 0 &&
          generation != generation_now[0]);
}

static bool is_later(struct timespec a, struct timespec b) {
  return a.tv_sec != b.tv_sec ? a.tv_sec > b.tv_sec : a.tv_nsec > b.tv_nsec;
}

void confirm_mapping(const struct recorded_build *build, const char *path, const char *identity) {
  if (our_file_at(build, path)->has_recorded_id || *identity == '<') // perf record --buildid-mmap
    return;
  struct stat status = build->profile->file.status;
  int fd = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
  bool is_there = fd >= 0 && fstat(fd, &status) == 0;
  if (is_later(status.st_mtim, build->data.written) ||
      (is_there && is_another_inode(fd, &status, identity)))
    die("%s may be a recording of another build: it has no build id for %s, and that file has been "
        "written since. Record this one. perf leaves the ids out under -z, -B and -o -",
        build->recording, is_there ? path : build->profile->path);
  if (fd >= 0)
    close(fd);
}
