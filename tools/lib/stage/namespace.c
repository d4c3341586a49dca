// SPDX-License-Identifier: MIT
//
// Root gets a mount namespace for the asking. Anyone else needs a user namespace around it, in
// which the process keeps its own ids. It has all capabilities there until its next exec, and none
// after.

#include "lib/base/text.h"
#include "lib/proc/process.h"
#include "lib/proc/staged.h"
#include "lib/proc/system.h"
#include "rehearsal.h"
#include "stage.h"
#include <errno.h>
#include <fcntl.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/mount.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

enum { CAPABILITY_TO_MOUNT = 21, CAPABILITY_COUNT = 64 };

#define AS_ROOT "start it as root with --user NAME"

static bool tried_user_namespace;

static uint64_t capabilities(const char *set) {
  const char *text = line_value(read_text("/proc/self/status"), set);
  return text ? strtoull(text, NULL, 16) : 0;
}

bool needs_user_namespace(void) {
  return !(capabilities("CapPrm:") >> CAPABILITY_TO_MOUNT & 1);
}

bool has_any_capability(void) {
  return capabilities("CapPrm:") != 0;
}

static bool setting_is(const char *name, uint64_t value) {
  return number_in(read_text(format("/proc/sys/%s", name)), value + 1) == value;
}

// Null if no setting of the kernel forbids user namespaces.
static const char *advice_from_settings(void) {
  if (setting_is("kernel/apparmor_restrict_unprivileged_userns", 1))
    return "AppArmor restricts user namespaces: give hugealign-run a profile that allows userns, "
           "or " AS_ROOT;
  if (setting_is("kernel/unprivileged_userns_clone", 0))
    return "set kernel.unprivileged_userns_clone to 1, or " AS_ROOT;
  return NULL;
}

// Why ACTION has failed, by errno. The kernel answers most causes with EPERM, so unless the caller
// has ADVICE, the settings and who we are have to tell them apart.
static struct cause refused(const char *action, const char *advice) {
  int error = errno;
  if (error == EMFILE)
    return cause_of(CAUSE_DESCRIPTOR_LIMIT);
  if (!advice && tried_user_namespace)
    advice = advice_from_settings();
  // A filter's usual answers. A security module says EACCES.
  if (!advice && (error == EPERM || error == ENOSYS) &&
      number_in(line_value(read_text("/proc/self/status"), "Seccomp:"), 0))
    return cause_with(CAUSE_SECCOMP, .detail = action);
  if (!advice)
    advice = tried_user_namespace ? AS_ROOT : "allow that in the policy of AppArmor or SELinux";
  return cause_with(CAUSE_NAMESPACE_DENIED,
                    .detail = format("cannot %s: %s", action, strerror(error)), .advice = advice);
}

static bool write_text(const char *path, const char *text) {
  int fd = open(path, O_WRONLY | O_CLOEXEC);
  return fd >= 0 && write(fd, text, strlen(text)) > 0 && close(fd) == 0;
}

static struct cause enter_user_namespace(void) {
  unsigned uid = geteuid(), gid = getegid();
  uint64_t bounding_set = capabilities("CapBnd:");
  tried_user_namespace = true;
  if (unshare(CLONE_NEWUSER) != 0)
    return refused("create a user namespace",
                   errno == ENOSPC ? "raise user.max_user_namespaces, or " AS_ROOT : NULL);
  if (!write_text("/proc/self/setgroups", "deny") ||
      !write_text("/proc/self/uid_map", format("%u %u 1", uid, uid)) ||
      !write_text("/proc/self/gid_map", format("%u %u 1", gid, gid)))
    return refused("map our ids into a user namespace", NULL);
  // A new namespace starts with a full set.
  for (int capability = 0; capability < CAPABILITY_COUNT; capability++)
    if (!(bounding_set >> capability & 1))
      prctl(PR_CAPBSET_DROP, capability, 0, 0, 0);
  return NO_CAUSE;
}

struct cause enter_namespace(void) {
  struct cause cause = needs_user_namespace() ? enter_user_namespace() : NO_CAUSE;
  if (cause.kind)
    return cause;
  if (unshare(CLONE_NEWNS) != 0)
    return refused("create a mount namespace",
                   errno == ENOSPC ? "raise user.max_mnt_namespaces" : NULL);
  // Later mounts of the host still come in, and none of ours goes out.
  if (mount(NULL, "/", NULL, MS_REC | MS_SLAVE, NULL) != 0)
    return refused("mount in a namespace of our own",
                   errno == EINVAL
                       ? "in a chroot, make its root a mount point: mount --bind ROOT ROOT"
                       : NULL);
  return NO_CAUSE;
}

struct cause mount_staging(bool huge, const char **directory) {
  static const char *const places[] = {"/dev/shm", "/tmp", "/run", "/dev"};
  // No size: the caller has checked that the files fit. No nosuid: none of them is setuid, and it
  // would keep SELinux from changing the domain.
  const char *options = huge ? "huge=always,mode=700,size=0" : "huge=never,mode=700,size=0";
  for (size_t i = 0; i < COUNT_OF(places); i++) {
    *directory = places[i];
    if (mount(STAGING_SOURCE, places[i], "tmpfs", MS_NODEV, options) == 0)
      return NO_CAUSE;
    if (errno != ENOENT)
      break;
  }
  return refused("mount a tmpfs with the option huge=", NULL);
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
  if (enter_namespace().kind || mount_staging(true, &directory).kind ||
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
