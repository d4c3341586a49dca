// SPDX-License-Identifier: 0BSD
//
// The library that hugealign-run preloads for --shared. A server's buffer pool is often one
// anonymous shared mapping, which gets huge pages only if the administrator has set shmem_enabled.
// There are two other routes:
//
//   as it is touched  The mapping is made of a nameless file on a tmpfs with huge=always, which the
//                     launcher has handed down. The kernel implements an anonymous one the same
//                     way.
//   at once           Where there is no such tmpfs, and for System V segments, MADV_COLLAPSE
//                     overrides the setting. It needs the memory to be there.
//
// Whatever fails, the program has the mapping that it asked for.

#include "../core.h"

#include "../data/settings.c" // NOLINT(bugprone-suspicious-include)
#include "../plan/data_use.h"
#include "../plan/thp_setting.h"
#include <dlfcn.h>
#include <stdlib.h>
#include <sys/auxv.h>
#include <sys/shm.h>
#include <sys/stat.h>
#include <unistd.h>

#define EXPORTED __attribute__((visibility("default")))

static struct data_settings settings;
static struct stat first_stderr;
static uint64_t committed_bytes, page_size;
static pid_t first_process;

// A sanitizer may have its own. Until our constructor has run, there is only the kernel's: looking
// one up may allocate, and an allocator calls mmap.
static void *(*next_mmap)(void *, size_t, int, int, int, off_t);

static void *plain_mmap(void *address, size_t size, int prot, int flags, int fd, off_t offset) {
  if (next_mmap)
    return next_mmap(address, size, prot, flags, fd, offset);
  return (void *)syscall(SYS_mmap, address, size, (long)prot, (long)flags, (long)fd, offset);
}

static const char *program_name(void) {
  return (const char *)getauxval(AT_EXECFN);
}

// A daemon closes its descriptors, and the next file that it opens may be number 2.
static bool may_log(void) {
  struct stat now;
  return settings.log && fstat(2, &now) == 0 && now.st_dev == first_stderr.st_dev &&
         now.st_ino == first_stderr.st_ino;
}

static void log_route(uint64_t size, const char *route) {
  char message[160];
  append(&TEXT_IN(message), "%u KiB of shared memory: %s", size >> 10, route);
  if (may_log())
    say(program_name(), "", message);
}

// A reservation that memory could not hold is meant to stay sparse.
static bool is_worth_treating(uint64_t size) {
  return page_size && size >= page_size && size <= settings.spare;
}

// An address at which SIZE bytes are free for now, and aligned. Null if there is none.
static void *aligned_room(uint64_t size) {
  struct sys_result room =
      sys_mmap(range_at(0, size + page_size), PROT_NONE, PRIVATE_ANONYMOUS, NO_FILE, 0);
  if (room.error)
    return NULL;
  sys_munmap(range_at(room.value, size + page_size));
  return (void *)align_up(room.value, page_size);
}

static void *map_from_tmpfs(size_t size, int prot, int flags) {
  struct stat status;
  int directory = (int)settings.tmpfs_fd;
  uint64_t whole_pages = align_up(size, getauxval(AT_PAGESZ));
  if (!directory || fstat(directory, &status) != 0 || status.st_dev != settings.tmpfs_device ||
      !may_grow_a_file_to(whole_pages))
    return MAP_FAILED;
  struct descriptor file = as_descriptor(sys_call(SYS_openat, directory, (uintptr_t) ".",
                                                  O_TMPFILE | O_EXCL | O_RDWR | O_CLOEXEC, 0600));
  void *start = MAP_FAILED;
  if (!file.error && !sys_call(SYS_ftruncate, file.fd, whole_pages, 0, 0).error)
    start = plain_mmap(NULL, size, prot, flags & ~MAP_ANONYMOUS, file.fd, 0);
  sys_close(file.fd);
  return start;
}

static bool administrator_gives_huge_pages(void) {
  struct thp_setting setting = {THP_SETTINGS "shmem_enabled", ""};
  read_chosen_word(&setting);
  return *setting.word && !is_word(setting.word, "never") && !is_word(setting.word, "deny");
}

// Returns what to tell the user. Reading a page of shared memory allocates it, and changes no byte.
static const char *make_huge_in_place(uint64_t start, uint64_t size) {
  if (administrator_gives_huge_pages() && !sys_madvise(range_at(start, size), MADV_HUGEPAGE))
    return "huge pages are asked for as it is touched";
  // The other half of what there is to spare is for the program's other memory.
  if (__atomic_add_fetch(&committed_bytes, size, __ATOMIC_RELAXED) > settings.spare / 2) {
    __atomic_sub_fetch(&committed_bytes, size, __ATOMIC_RELAXED);
    return "left small, since committing it would take over half of the memory to spare";
  }
  uint64_t started_ns = now_ns();
  for (uint64_t at = align_up(start, page_size); at + page_size <= start + size; at += page_size) {
    if (settings.budget_ms && (now_ns() - started_ns) / 1000000 >= settings.budget_ms)
      return "committed in part, until the budget was spent";
    touch(at);
    if (collapse(range_at(at, page_size)) != 0)
      return "committed in part, until the kernel gave no huge page";
  }
  return "committed at once";
}

static void *map_shared(size_t size, int prot, int flags) {
  void *start = map_from_tmpfs(size, prot, flags);
  if (start != MAP_FAILED) {
    log_route(size, "huge pages are asked for as it is touched");
    return start;
  }
  start = plain_mmap(aligned_room(size), size, prot, flags, NO_FILE, 0);
  if (start != MAP_FAILED)
    log_route(size, make_huge_in_place((uintptr_t)start, size));
  return start;
}

static void *intercept_mmap(void *address, size_t size, int prot, int flags, int fd, off_t offset) {
  int saved_errno = errno;
  void *start = MAP_FAILED;
  if ((flags & ~MAP_POPULATE) == (MAP_SHARED | MAP_ANONYMOUS) && !address && !offset &&
      prot == (PROT_READ | PROT_WRITE) && is_worth_treating(size))
    start = map_shared(size, prot, flags);
  errno = saved_errno;
  return start != MAP_FAILED ? start : plain_mmap(address, size, prot, flags, fd, offset);
}

// By their assembler names, since the headers rename one to the other.
#define DEFINE_MMAP(name)                                                                          \
  EXPORTED __typeof__(intercept_mmap) exported_##name __asm__(#name)                               \
      __attribute__((alias("intercept_mmap")))
DEFINE_MMAP(mmap);
DEFINE_MMAP(mmap64);

EXPORTED void *shmat(int id, const void *address, int flags) {
  int saved_errno = errno;
  struct shmid_ds segment;
  void *start = (void *)-1;
  if (!address && !flags && settings.spare && shmctl(id, IPC_STAT, &segment) == 0 &&
      is_worth_treating(segment.shm_segsz))
    start = (void *)syscall(SYS_shmat, (long)id, aligned_room(segment.shm_segsz), 0L);
  if (start != (void *)-1)
    log_route(segment.shm_segsz, make_huge_in_place((uintptr_t)start, segment.shm_segsz));
  errno = saved_errno;
  return start != (void *)-1 ? start : (void *)syscall(SYS_shmat, (long)id, address, (long)flags);
}

__attribute__((constructor)) static void start(void) {
  int saved_errno = errno;
  next_mmap = (__typeof__(next_mmap))dlsym(RTLD_NEXT, "mmap");
  settings = DEFAULT_DATA_SETTINGS;
  parse_data_settings(&settings, getauxval(AT_SECURE) ? NULL : getenv(DATA_VARIABLE));
  if (!settings.shared)
    settings.spare = 0;
  fstat(2, &first_stderr);
  page_size = thp_size_for(getauxval(AT_PAGESZ));
  first_process = settings.log ? getpid() : 0;
  errno = saved_errno;
}

static struct data_uses measure_data(void) {
  struct data_uses uses = {0};
  struct mapping m = {0};
  char heading[MAPS_LINE_SIZE] = "", line[MAPS_LINE_SIZE];
  struct reader smaps;
  open_reader(&smaps, "/proc/self/smaps");
  while (read_record(&smaps, '\n', line, sizeof line)) {
    if (*line == lower_case(*line)) {
      count_data(&uses, &m);
      copy_string(heading, sizeof heading, line);
      parse_mapping(heading, &m);
    }
    parse_mapping_detail(line, &m);
    parse_resident(line, &m);
  }
  close_reader(&smaps);
  count_data(&uses, &m);
  return uses;
}

static void describe(struct text *text, const char *name, struct data_use use) {
  append(text, "%s %t%% of %u KiB", name, use.huge * 1000 / max_u64(use.resident, 1),
         use.resident >> 10);
}

// Only at its end has a program touched its memory. Forked workers and small helpers keep quiet.
__attribute__((destructor)) static void log_at_exit(void) {
  if (!first_process || first_process != getpid() || !may_log())
    return;
  struct data_uses uses = measure_data();
  char message[160];
  struct text text = TEXT_IN(message);
  describe(&text, "heap", uses.heap);
  describe(&text, ", shared memory", uses.shared);
  if (uses.heap.resident + uses.shared.resident >= page_size)
    say(program_name(), "on huge pages at exit: ", message);
}
