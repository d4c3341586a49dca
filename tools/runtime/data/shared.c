// SPDX-License-Identifier: 0BSD
//
// A server's buffer pool is often one anonymous shared mapping, which gets huge pages only if the
// administrator has set shmem_enabled. There are two other routes:
//
//   as it is touched  The mapping is made of a nameless file on a tmpfs with huge=always, which we
//                     have been given. The kernel implements an anonymous one the same way.
//   at once           Where none was given, and for System V segments, MADV_COLLAPSE overrides the
//                     setting. It needs the memory to be there.
//
// Whatever fails, the program has the mapping that it asked for.

#include "shared.h"

#include "advice.h"
#include "ledger.h"
#include "log.h"
#include "machine.h"

#include <sys/shm.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <time.h>

#define TMPFS_MAGIC_NUMBER 0x01021994
#define SHMAT_FAILED ((void *)-1)

#ifndef MAP_32BIT
#define MAP_32BIT 0
#endif

bool is_shared_request(struct map_call call) {
  return (call.flags & (MAP_TYPE | MAP_ANONYMOUS | MAP_HUGETLB)) == (MAP_SHARED | MAP_ANONYMOUS) &&
         call.size >= process.window && !call.offset;
}

// With strict accounting, a tmpfs is charged as it is touched, and a shortage is then a SIGBUS. An
// anonymous mapping would have been refused when it was made.
static bool was_given_a_tmpfs(void) {
  return (process.settings.tmpfs_fd || *process.settings.tmpfs_path) && !process.accounts_strictly;
}

// The program may have put anything at our descriptor, and a path under /proc may be another's.
static bool is_our_tmpfs(int directory) {
  struct stat status = {0};
  struct statfs filesystem = {0};
  sys_call(SYS_fstat, directory, (uintptr_t)&status, 0, 0);
  if (process.settings.tmpfs_device)
    return status.st_dev == process.settings.tmpfs_device;
  sys_call(SYS_fstatfs, directory, (uintptr_t)&filesystem, 0, 0);
  return filesystem.f_type == TMPFS_MAGIC_NUMBER;
}

static int open_at(int directory, const char *path, int flags) {
  return as_descriptor(sys_call(SYS_openat, directory, (uintptr_t)path, flags | O_CLOEXEC, 0600))
      .fd;
}

static int create_in(int directory) {
  return is_our_tmpfs(directory) ? open_at(directory, ".", O_TMPFILE | O_EXCL | O_RDWR) : NO_FILE;
}

static int create_on_tmpfs(void) {
  int file = process.settings.tmpfs_fd ? create_in((int)process.settings.tmpfs_fd) : NO_FILE;
  if (file != NO_FILE || !*process.settings.tmpfs_path)
    return file;
  int directory = open_at(AT_FDCWD, process.settings.tmpfs_path, O_PATH | O_DIRECTORY);
  file = directory == NO_FILE ? NO_FILE : create_in(directory);
  sys_close(directory);
  return file;
}

// A huge page is mapped as one only where the offset in the file agrees with the address.
static void *map_from_tmpfs(struct map_call call) {
  call.offset = (off_t)align_down((uintptr_t)call.hint % process.window, process.base_page);
  call.flags &= ~MAP_ANONYMOUS;
  uint64_t file_size = call.offset + align_up(call.size, process.base_page);
  call.fd = may_grow_a_file_to(file_size) ? create_on_tmpfs() : NO_FILE;
  void *start = MAP_FAILED;
  if (call.fd != NO_FILE && !sys_call(SYS_ftruncate, call.fd, file_size, 0, 0).error)
    start = pass_on(call);
  sys_close(call.fd);
  return start;
}

static uint64_t now_ms(void) {
  uint64_t seconds_and_ns[2] = {0, 0};
  sys_call(SYS_clock_gettime, CLOCK_MONOTONIC, (uintptr_t)seconds_and_ns, 0, 0);
  return seconds_and_ns[0] * 1000 + seconds_and_ns[1] / 1000000;
}

// Reading a page of shared memory allocates it, and changes no byte.
static bool commit_window(struct range window) {
  sys_madvise(range_at(window.start, 1), LINUX_MADV_POPULATE_READ);
  int error = EAGAIN;
  for (int tries = 0; tries < 3 && error == EAGAIN; tries++)
    error = collapse_windows(window);
  return !error;
}

static enum shared_outcome make_huge_in_place(struct range range, bool may_commit) {
  if (range.start % process.window)
    return SHARED_UNALIGNED;
  if (!process.shmem_obeys && !may_commit)
    return SHARED_TMPFS_LOST;
  if (!grant(range))
    return SHARED_OVER_ALLOWANCE;
  if (process.shmem_obeys && !sys_madvise(range, MADV_HUGEPAGE))
    return SHARED_AS_TOUCHED;
  uint64_t started_ms = now_ms(), budget_ms = process.settings.budget_ms;
  for (uint64_t at = range.start; at < whole_windows(range).end; at += process.window) {
    if (budget_ms && now_ms() - started_ms >= budget_ms)
      return SHARED_OVER_BUDGET;
    if (!commit_window(range_at(at, process.window)))
      return SHARED_NO_HUGE_PAGE;
  }
  return SHARED_AT_ONCE;
}

// SHARED_AS_TOUCHED if nothing stands in the way.
static enum shared_outcome obstacle_to(struct map_call call) {
  int known = MAP_SHARED | MAP_ANONYMOUS | MAP_POPULATE | MAP_FIXED | LINUX_MAP_FIXED_NOREPLACE |
              MAP_32BIT | MAP_LOCKED;
  if (call.flags & ~known || call.prot != READ_WRITE)
    return SHARED_RESERVATION;
  if (!allowance_covers(call.size))
    return SHARED_OVER_ALLOWANCE;
  return program_forbids_thp() ? SHARED_FORBIDDEN : SHARED_AS_TOUCHED;
}

static void *map_shared_in_place(struct map_call call, enum shared_outcome *outcome) {
  if (!call.hint && !(call.flags & (MAP_32BIT | MAP_FIXED | LINUX_MAP_FIXED_NOREPLACE)))
    call.hint = aligned_room(call.size);
  void *start = pass_on(call);
  if (start != MAP_FAILED)
    *outcome = make_huge_in_place(pages_at(start, call.size), !was_given_a_tmpfs());
  return start;
}

void *map_shared(struct map_call call) {
  int saved_errno = errno;
  enum shared_outcome outcome = obstacle_to(call);
  bool is_wanted = outcome == SHARED_AS_TOUCHED;
  void *start = is_wanted && was_given_a_tmpfs() ? map_from_tmpfs(call) : MAP_FAILED;
  errno = saved_errno;
  if (start != MAP_FAILED)
    record(pages_at(start, call.size), GRANTED);
  else
    start = is_wanted ? map_shared_in_place(call, &outcome) : pass_on(call);
  if (start != MAP_FAILED)
    log_shared(call.size, outcome);
  return start;
}

// shmdt is not told a size. A segment that finds no place here keeps its part of the allowance.
static struct range attached[32];

static void remember_segment(struct range range) {
  for (struct range *slot = attached; slot < attached + COUNT_OF(attached); slot++) {
    uint64_t unused = 0;
    if (REPLACE(slot->start, unused, range.start)) {
      STORE(slot->end, range.end);
      return;
    }
  }
}

void forget_segment(const void *address) {
  for (struct range *slot = attached; slot < attached + COUNT_OF(attached); slot++) {
    if (address && LOAD(slot->start) == (uintptr_t)address) {
      record((struct range){(uintptr_t)address, EXCHANGE(slot->end, 0)}, UNSEEN);
      STORE(slot->start, 0);
    }
  }
}

void *attach_segment(int id, const void *address, int flags) {
  struct shmid_ds segment = {0};
  sys_call(SYS_shmctl, id, IPC_STAT, (uintptr_t)&segment, 0);
  if (segment.shm_segsz < process.window)
    return next.shmat(id, address, flags);
  int saved_errno = errno;
  void *room = address || flags & SHM_REMAP ? NULL : aligned_room(segment.shm_segsz);
  void *start = room ? next.shmat(id, room, flags) : SHMAT_FAILED;
  errno = saved_errno;
  if (start == SHMAT_FAILED)
    start = next.shmat(id, address, flags);
  if (start == SHMAT_FAILED)
    return start;
  struct range range = pages_at(start, segment.shm_segsz);
  remember_segment(range);
  log_shared(segment.shm_segsz, flags & SHM_RDONLY      ? SHARED_RESERVATION
                                : program_forbids_thp() ? SHARED_FORBIDDEN
                                                        : make_huge_in_place(range, true));
  return start;
}
