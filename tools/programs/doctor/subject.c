// SPDX-License-Identifier: MIT
//
// The user's file is mapped read-only, so this works on a read-only root, and sees that file's own
// cached pages. Only a file too small for a window needs a scratch file beside it.

#include "doctor.h"
#include "lib/base/text.h"
#include "lib/cli/program.h"
#include "lib/elf/predict.h"

#include <fcntl.h>
#include <libgen.h>
#include <limits.h>
#include <linux/fiemap.h>
#include <linux/fs.h>
#include <linux/magic.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/statfs.h>
#include <unistd.h>

// Reopened read-only, because older kernels do not collapse a file that is open for writing.
static void use_scratch_file(struct subject *subject, const char *directory, uint64_t size) {
  char *name = (char *)format("%s/.hugealign-XXXXXX", directory);
  int writer = mkostemp(name, O_CLOEXEC);
  if (writer < 0)
    return;
  // In small writes, since a large one may leave a huge page that no method had to work for.
  static const char block[4096] = {1};
  uint64_t filled = 0;
  while (filled < size && write(writer, block, sizeof block) == sizeof block)
    filled += sizeof block;
  if (close(writer) == 0 && filled >= size &&
      (subject->fd = open(name, O_RDONLY | O_CLOEXEC)) >= 0) {
    subject->scratch_path = name;
    subject->place = format("a scratch file in %s", directory);
  } else {
    unlink(name);
  }
}

static const char *filesystem_of(int fd) {
  static const struct {
    uint32_t magic;
    const char *name;
  } known[] = {{EXT4_SUPER_MAGIC, "ext4"},
               {XFS_SUPER_MAGIC, "XFS"},
               {TMPFS_MAGIC, "tmpfs"},
               {BTRFS_SUPER_MAGIC, "btrfs"},
               {OVERLAYFS_SUPER_MAGIC, "overlayfs"},
               {NFS_SUPER_MAGIC, "NFS"},
               {SQUASHFS_MAGIC, "squashfs"}};
  struct statfs status = {0};
  fstatfs(fd, &status);
  for (size_t i = 0; i < COUNT_OF(known); i++)
    if (known[i].magic == (uint32_t)status.f_type)
      return known[i].name;
  return "this filesystem";
}

// The first window that the stub would map from the file, or else the file's start.
static uint64_t offset_to_try(const struct elf_file *file, uint64_t page_size) {
  struct image image = predict_file(file, page_size, false).image;
  for (struct window w = {0}; next_window(&image, &w);)
    if (is_eligible(&w, false) && !w.file_faults &&
        fits_in(w.offset, page_size, file->status.st_size))
      return w.offset;
  return 0;
}

void open_subject(const char *path, uint64_t page_size, struct subject *subject) {
  *subject = (struct subject){.path = path, .fd = -1};
  const char *error = path ? open_elf(AT_FDCWD, path, &subject->file).message : NULL;
  if (error)
    die("%s: %s", path, error);

  char resolved[PATH_MAX];
  if (path && (uint64_t)subject->file.status.st_size >= page_size) {
    subject->fd = subject->file.fd;
    subject->offset = offset_to_try(&subject->file, page_size);
    subject->place = path;
  } else if (path && realpath(path, resolved)) {
    use_scratch_file(subject, dirname(resolved), page_size);
  } else {
    // /var/tmp comes before /tmp because it is on a disk, as programs are.
    const char *places[] = {getenv("TMPDIR"), "/var/tmp", ".", "/tmp"};
    for (size_t i = 0; i < COUNT_OF(places) && subject->fd < 0; i++)
      if (places[i] && *places[i])
        use_scratch_file(subject, places[i], page_size);
  }
  subject->filesystem = filesystem_of(subject->fd);
}

uint32_t extent_flags(const struct subject *subject) {
  enum { EXTENTS = 64 };
  struct fiemap *map = scoped(calloc(1, sizeof *map + EXTENTS * sizeof *map->fm_extents));
  map->fm_start = subject->offset;
  map->fm_length = thp_size();
  map->fm_extent_count = EXTENTS;
  ioctl(subject->fd, FS_IOC_FIEMAP, map);
  uint32_t flags = 0;
  for (size_t i = 0; i < map->fm_mapped_extents; i++)
    flags |= map->fm_extents[i].fe_flags;
  return flags;
}
