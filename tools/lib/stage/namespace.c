// SPDX-License-Identifier: MIT
//
// Root gets a mount namespace for the asking. Anyone else needs a user namespace around it, in
// which the process keeps its own ids. It has all capabilities there until its next exec, and none
// after.

#include "namespace.h"
#include "lib/base/text.h"
#include "lib/proc/child.h"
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

static uint64_t capabilities(const char *set) {
  uint64_t bits = 0;
  const char *text = line_value(read_text("/proc/self/status"), set);
  if (text)
    parse_digits(text + strspn(text, " \t"), 16, &bits);
  return bits;
}

bool needs_user_namespace(void) {
  return !(capabilities("CapEff:") >> CAPABILITY_TO_MOUNT & 1);
}

static bool write_text(const char *path, const char *text) {
  int fd = open(path, O_WRONLY | O_CLOEXEC);
  return fd >= 0 && write(fd, text, strlen(text)) > 0 && close(fd) == 0;
}

static const char *enter_user_namespace(void) {
  unsigned uid = geteuid(), gid = getegid();
  uint64_t bounding_set = capabilities("CapBnd:");
  if (unshare(CLONE_NEWUSER) != 0)
    return failure_text("create", "a user namespace");
  if (!write_text("/proc/self/setgroups", "deny") ||
      !write_text("/proc/self/uid_map", format("%u %u 1", uid, uid)) ||
      !write_text("/proc/self/gid_map", format("%u %u 1", gid, gid)))
    return failure_text("map our ids into", "a user namespace");
  // A new namespace starts with a full set.
  for (int capability = 0; capability < CAPABILITY_COUNT; capability++)
    if (!(bounding_set >> capability & 1))
      prctl(PR_CAPBSET_DROP, capability, 0, 0, 0);
  return NULL;
}

const char *enter_namespace(void) {
  const char *error = needs_user_namespace() ? enter_user_namespace() : NULL;
  if (error)
    return error;
  if (unshare(CLONE_NEWNS) != 0)
    return failure_text("create", "a mount namespace");
  // Later mounts of the host still come in, and none of ours goes out.
  if (mount(NULL, "/", NULL, MS_REC | MS_SLAVE, NULL) != 0)
    return failure_text("mount in", "a namespace of our own");
  return NULL;
}

const char *mount_staging(bool huge, const char **directory) {
  static const char *const places[] = {"/dev/shm", "/tmp", "/run", "/dev"};
  // No size: the caller has checked that the files fit. No nosuid: none of them is setuid, and it
  // would keep SELinux from changing the domain.
  const char *options = huge ? "huge=always,mode=700,size=0" : "huge=never,mode=700,size=0";
  for (size_t i = 0; i < COUNT_OF(places); i++) {
    *directory = places[i];
    if (mount(STAGING_SOURCE, places[i], "tmpfs", MS_NODEV, options) == 0)
      return NULL;
    if (errno != ENOENT)
      break;
  }
  return failure_text("mount", "a tmpfs with the option huge=");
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

static bool gets_a_huge_page(const char *directory) {
  int fd = open(format("%s/trial", directory), O_RDWR | O_CREAT | O_CLOEXEC, 0600);
  return ftruncate(fd, (off_t)thp_size()) == 0 && huge_bytes_of(fd, range_at(0, thp_size()));
}

#define GOT_SMALL_PAGES "small pages"

static int rehearse(const void *huge) {
  const char *directory = NULL, *error = enter_namespace();
  if (!error)
    error = mount_staging(*(const bool *)huge, &directory);
  if (!error && *(const bool *)huge && !gets_a_huge_page(directory))
    error = GOT_SMALL_PAGES;
  fputs(error ? error : "", stdout);
  return 0;
}

static bool setting_is(const char *name, uint64_t value) {
  return number_in(read_text(format("/proc/sys/%s", name)), value + 1) == value;
}

static struct hindrance explain_denial(const char *error) {
  const char *remedy = "start it as root with --user NAME; in a container, allow that with "
                       "CAP_SYS_ADMIN, or mount a memory-backed volume over the file";
  if (setting_is("kernel/apparmor_restrict_unprivileged_userns", 1))
    remedy = "AppArmor restricts user namespaces: give hugealign-run a profile that allows userns, "
             "or start it as root with --user NAME";
  else if (setting_is("kernel/unprivileged_userns_clone", 0))
    remedy = "set kernel.unprivileged_userns_clone to 1, or start it as root with --user NAME";
  else if (setting_is("user/max_user_namespaces", 0))
    remedy = "raise user.max_user_namespaces, or start it as root with --user NAME";
  return (struct hindrance){"namespace-denied", error, remedy};
}

static struct hindrance explain_small_pages(void) {
  if (process_forbids_thp(prctl(PR_GET_THP_DISABLE, 0, 0, 0, 0)))
    return (struct hindrance){"thp-disabled",
                              "a parent of this process disabled transparent huge pages",
                              "start it from a parent that does not"};
  if (strcmp(choice_in(THP_SETTINGS "shmem_enabled"), "deny") == 0)
    return (struct hindrance){"shmem-deny", "shmem_enabled is deny, so a tmpfs gets no huge pages",
                              "echo never > " THP_SETTINGS "shmem_enabled"};
  return (struct hindrance){"no-free-huge-page", "a tmpfs with huge=always got no huge page",
                            "free some memory, or echo 1 > /proc/sys/vm/compact_memory"};
}

struct hindrance setting_against_staging(bool force) {
  struct thp_setting enabled = thp_enabled();
  if (force || !says_never(&enabled))
    return NO_HINDRANCE;
  return (struct hindrance){"thp-never", "transparent huge pages are set to never",
                            "use the option force"};
}

struct hindrance rehearse_staging(bool huge) {
  // In a user namespace, root would gain every capability, and anyone lose the use of theirs.
  if (needs_user_namespace() && (geteuid() == 0 || capabilities("CapPrm:")))
    return (struct hindrance){
        "namespace-denied", "this process is privileged, but lacks CAP_SYS_ADMIN to mount with",
        "grant it, run as an ordinary user, or mount a memory-backed volume over the file"};
  const char *error = output_of_child(rehearse, &huge);
  if (!error)
    return explain_denial("a trial of a namespace was killed, or could not start");
  if (strcmp(error, GOT_SMALL_PAGES) == 0)
    return explain_small_pages();
  return *error ? explain_denial(error) : NO_HINDRANCE;
}

// Runs in a child that shares our descriptors. The mount outlives its namespace while one is open.
static int mount_onto_descriptor(void *descriptor) {
  const char *directory;
  if (enter_namespace() || mount_staging(true, &directory) || chmod(directory, 01777) != 0)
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
