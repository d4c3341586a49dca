// SPDX-License-Identifier: MIT
//
// Root gets a mount namespace for the asking. Anyone else needs a user namespace around it, in
// which the process keeps its own ids. It has all capabilities there until its next exec, and none
// after.

#include "namespace.h"
#include "lib/base/text.h"
#include "lib/proc/mounts.h"
#include "lib/proc/process.h"
#include "lib/proc/system.h"
#include <errno.h>
#include <fcntl.h>
#include <sched.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/mount.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

enum { CAPABILITY_TO_MOUNT = 21, CAPABILITY_COUNT = 64 };

#define NO_REFUSAL ((struct refusal){STEP_NONE, 0})

static uint64_t capabilities(const char *set) {
  uint64_t bits = 0;
  const char *text = line_value(read_text("/proc/self/status"), set);
  if (text)
    parse_digits(text + strspn(text, " \t"), 16, &bits);
  return bits;
}

bool needs_user_namespace(void) {
  return !(capabilities("CapPrm:") >> CAPABILITY_TO_MOUNT & 1);
}

bool has_any_capability(void) {
  return capabilities("CapPrm:") != 0;
}

static struct refusal refused(enum namespace_step step) {
  return (struct refusal){step, errno};
}

static bool write_text(const char *path, const char *text) {
  int fd = open(path, O_WRONLY | O_CLOEXEC);
  return fd >= 0 && write(fd, text, strlen(text)) > 0 && close(fd) == 0;
}

static struct refusal enter_user_namespace(void) {
  unsigned uid = geteuid(), gid = getegid();
  uint64_t bounding_set = capabilities("CapBnd:");
  if (unshare(CLONE_NEWUSER) != 0)
    return refused(STEP_USER_NAMESPACE);
  if (!write_text("/proc/self/setgroups", "deny") ||
      !write_text("/proc/self/uid_map", format("%u %u 1", uid, uid)) ||
      !write_text("/proc/self/gid_map", format("%u %u 1", gid, gid)))
    return refused(STEP_ID_MAPS);
  // A new namespace starts with a full set.
  for (int capability = 0; capability < CAPABILITY_COUNT; capability++)
    if (!(bounding_set >> capability & 1))
      prctl(PR_CAPBSET_DROP, capability, 0, 0, 0);
  return NO_REFUSAL;
}

struct refusal enter_namespace(void) {
  struct refusal refusal = needs_user_namespace() ? enter_user_namespace() : NO_REFUSAL;
  if (refusal.step)
    return refusal;
  if (unshare(CLONE_NEWNS) != 0)
    return refused(STEP_MOUNT_NAMESPACE);
  // Later mounts of the host still come in, and none of ours goes out.
  if (mount(NULL, "/", NULL, MS_REC | MS_SLAVE, NULL) != 0)
    return refused(STEP_PROPAGATION);
  return NO_REFUSAL;
}

struct refusal mount_staging(bool huge, const char **directory) {
  static const char *const places[] = {"/dev/shm", "/tmp", "/run", "/dev"};
  // No size: the caller has checked that the files fit. No nosuid: none of them is setuid, and it
  // would keep SELinux from changing the domain.
  const char *options = huge ? "huge=always,mode=700,size=0" : "huge=never,mode=700,size=0";
  for (size_t i = 0; i < COUNT_OF(places); i++) {
    *directory = places[i];
    if (mount(STAGING_SOURCE, places[i], "tmpfs", MS_NODEV, options) == 0)
      return NO_REFUSAL;
    if (errno != ENOENT)
      break;
  }
  return refused(STEP_TMPFS);
}

uint64_t huge_bytes_of(int fd, struct range range) {
  uint64_t page = thp_size(), size = range_size(range), huge = 0;
  char *room = mmap(NULL, size + page, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (room == MAP_FAILED)
    return 0;
  char *start = room + -(uintptr_t)room % page;
  if (mmap(start, size, PROT_READ, MAP_PRIVATE | MAP_FIXED, fd, (off_t)range.start) != MAP_FAILED) {
    for (uint64_t at = 0; at < size; at += page)
      (void)*(volatile char *)(start + at);
    huge = own_huge_bytes_at((uintptr_t)start);
    // Memory may have been fragmented while the file was written. A collapse compacts it.
    if (huge < size && madvise(start, size, LINUX_MADV_COLLAPSE) == 0)
      huge = own_huge_bytes_at((uintptr_t)start);
  }
  munmap(room, size + page);
  return huge;
}

// Runs in a child that shares our descriptors. The mount outlives its namespace while one is open.
static int mount_onto_descriptor(void *descriptor) {
  const char *directory;
  if (enter_namespace().step || mount_staging(true, &directory).step ||
      chmod(directory, 01777) != 0)
    return 1;
  int fd = open(directory, O_PATH | O_DIRECTORY);
  return fd < 0 || dup2(fd, *(int *)descriptor) < 0 || close(fd) != 0;
}

int open_huge_tmpfs(void) {
  // Out of the way of the small numbers that scripts and service managers count on.
  enum { LOWEST_DESCRIPTOR = 200 };
  static _Alignas(16) char stack[1 << 18];
  int placeholder = open("/", O_PATH), fd = fcntl(placeholder, F_DUPFD, LOWEST_DESCRIPTOR), status;
  close(placeholder);
  pid_t child = fd < 0 ? -1 : clone(mount_onto_descriptor, stack + sizeof stack, CLONE_FILES, &fd);
  if (child > 0 && waitpid(child, &status, __WCLONE) == child && status == 0)
    return fd;
  close(fd);
  return -1;
}
