// SPDX-License-Identifier: 0BSD
//
// A server's buffer pool is often one anonymous shared mapping, which gets huge pages only if the
// administrator has set shmem_enabled. There are two other routes:
//
//   as it is touched  The mapping is made of a nameless file on a tmpfs with huge=always, if we
//                     have been given one. The kernel implements an anonymous one the same way.
//   once it is used   The mapping gets an aligned address, and the sweep collapses what is dense.
//                     That changes the page cache, so one process does it for all. Where it fills
//                     in order, shared_front.c is sooner.
//
// Whatever fails, the program has the mapping that it asked for.

#include <sys/shm.h>
#include <sys/stat.h>
#include <sys/vfs.h>

#define TMPFS_MAGIC_NUMBER 0x01021994
#define SHMAT_FAILED ((void *)-1)

#ifndef MAP_32BIT
#define MAP_32BIT 0
#endif

#define PLACING_FLAGS (MAP_FIXED | LINUX_MAP_FIXED_NOREPLACE | MAP_32BIT)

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

// On the tmpfs, one byte commits a huge page. So it is not for a reservation, nor where a sparse
// table could get a cgroup's processes killed. With strict accounting a tmpfs is charged as it is
// touched, and a shortage is then a SIGBUS where mmap would have failed.
static bool takes_from_tmpfs(struct map_call call) {
  static uint64_t taken;
  int usual = MAP_SHARED | MAP_ANONYMOUS | MAP_POPULATE | MAP_LOCKED | PLACING_FLAGS;
  if (!(process.settings.tmpfs_fd || *process.settings.tmpfs_path) || machine.accounts_strictly ||
      call.flags & ~usual || call.prot != READ_WRITE)
    return false;
  struct free_memory memory = find_free_memory();
  uint64_t spare = process.settings.spare;
  if (spare == UINT64_MAX)
    spare = memory.is_limited ? 0 : memory.bytes;
  if (!fits_in(taken, call.size, spare / TMPFS_DIVISOR))
    return false;
  taken += call.size;
  return true;
}

static void log_route(uint64_t size, const void *start, bool is_on_tmpfs) {
  log_shared(size, is_on_tmpfs                          ? "huge as it is touched"
                   : address_of(start) % process.window ? "left small: its address is not aligned"
                                                        : "to be collapsed once it is in use");
}

// mmap of anonymous shared memory, and shmat.
static void *map_shared(struct map_call call) {
  if (call.size < process.window || call.flags & MAP_HUGETLB || call.offset || !try_lock())
    return pass_on(call);
  bool is_allowed = machine_allows();
  int saved_errno = errno;
  void *start = is_allowed && takes_from_tmpfs(call) ? map_from_tmpfs(call) : MAP_FAILED;
  errno = saved_errno;
  bool is_on_tmpfs = start != MAP_FAILED;
  if (!is_on_tmpfs && is_allowed && !call.hint && !(call.flags & PLACING_FLAGS))
    call.hint = aligned_room(call.size);
  start = is_on_tmpfs ? start : pass_on(call);
  if (is_allowed && start != MAP_FAILED)
    log_route(call.size, start, is_on_tmpfs);
  unlock();
  return start;
}

static void *attach_segment(int id, const void *address, int flags) {
  if (address || flags & SHM_REMAP || !try_lock())
    return next.shmat(id, address, flags);
  struct shmid_ds segment = {0};
  if (machine_allows())
    sys_call(SYS_shmctl, id, IPC_STAT, (uintptr_t)&segment, 0);
  void *room = segment.shm_segsz >= process.window ? aligned_room(segment.shm_segsz) : NULL;
  int saved_errno = errno;
  void *start = room ? next.shmat(id, room, flags) : SHMAT_FAILED;
  errno = saved_errno;
  if (start != SHMAT_FAILED)
    log_route(segment.shm_segsz, start, false);
  unlock();
  return start == SHMAT_FAILED ? next.shmat(id, address, flags) : start;
}

// For the sweep, which holds the lock.
static bool can_be_huge_shared(const struct mapping *m) {
  return m->access == (PF_R | PF_W | ACCESS_SHARED) &&
         (m->range.start - m->offset) % process.window == 0 &&
         (after_prefix(m->path, "/dev/zero ") || after_prefix(m->path, "/sysv") ||
          after_prefix(m->path, "[anon_shmem:"));
}

// The resident ones, also those that only other workers have touched. But systemd's usual seccomp
// filter kills for mincore, so under any filter it finds nothing.
static uint64_t shared_bytes_in(struct range range) {
  static unsigned char is_resident[512];
  uint64_t count = 0, step = min_u64(range_size(range), sizeof is_resident * process.base_page);
  for (uint64_t at = range.start; at < range.end && !machine.has_filter; at += step)
    if (!sys_call(SYS_mincore, at, step, (uintptr_t)is_resident, 0).error)
      for (size_t i = 0; i < step / process.base_page; i++)
        count += is_resident[i] & 1;
  return count * process.base_page;
}

static uint64_t shared_in_use(struct pagemap *map, struct range window) {
  return machine.has_filter ? bytes_with(map, window, PAGEMAP_PRESENT) : shared_bytes_in(window);
}
