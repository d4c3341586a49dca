// SPDX-License-Identifier: 0BSD
//
// What the kernel tells about the machine and this process.

#include <time.h>

static struct {
  bool always_huge;       // THP is set to "always"
  bool forbids_thp;       // it is set to "never"
  bool can_collapse;      // from Linux 6.1
  bool accounts_strictly; // vm.overcommit_memory is 2
  bool has_filter;        // of seccomp, from before the start
} machine;

struct free_memory {
  uint64_t bytes;  // by the machine and by each cgroup; 0 without /proc
  bool is_limited; // by a cgroup
};

#define OWN_STATUS "/proc/self/status"

static bool is_locked;
static struct reader file_reader, maps_reader; // the second is for next_maps_line()

static void unlock(void) {
  STORE(is_locked, false);
}

// One thread at a time runs the policy, and the others go on without it. All else in this file
// needs the lock, which also guards buffers that would be too large for a coroutine's stack.
// It is never given once the process is sandboxed.
static bool try_lock(void) {
  if (EXCHANGE(is_locked, true))
    return false;
  if (!LOAD(process.is_sandboxed))
    return true;
  unlock();
  return false;
}

// Returns once no thread makes system calls of ours, and none will again.
// The wait has an end, since the holder may be the code that a signal has interrupted.
static void fall_silent(void) {
  if (!EXCHANGE(process.is_sandboxed, true))
    for (uint32_t turns = 1U << 29; turns && LOAD(is_locked); turns--)
      continue;
}

static void read_bracketed_word(struct thp_setting *setting) {
  open_reader(&file_reader, setting->path);
  if (!read_record(&file_reader, '[', setting->word, sizeof setting->word) ||
      !read_record(&file_reader, ']', setting->word, sizeof setting->word))
    *setting->word = '\0';
  close_reader(&file_reader);
}

// The number that follows KEY, in the first line that starts with that.
static uint64_t number_in_file(const char *path, const char *key, uint64_t absent) {
  char line[64] = "";
  const char *value = NULL;
  open_reader(&file_reader, path);
  while (!value && read_record(&file_reader, '\n', line, sizeof line))
    value = after_prefix(line, key);
  close_reader(&file_reader);
  while (value && *value && is_filler(*value))
    value++;
  uint64_t number;
  return value && parse_digits(value, 10, &number) ? number : absent;
}

static const char *next_maps_line(void) {
  static char line[512];
  return read_record(&maps_reader, '\n', line, sizeof line) ? line : NULL;
}

// Until the filters are counted, this makes only calls that the dynamic loader has made too.
static bool read_machine(void) {
  uint64_t filters = number_in_file(OWN_STATUS, "seccomp_filters:", 0);
  if (filters > process.settings.filters || !number_in_file(OWN_STATUS, "pid:", 0)) {
    STORE(process.is_sandboxed, true);
    return false;
  }
  struct thp_setting setting = find_thp_setting(process.window, read_bracketed_word);
  machine.forbids_thp = says_never(&setting) && !process.settings.force;
  machine.always_huge = is_word(setting.word, "always");
  machine.has_filter = process.settings.shared && number_in_file(OWN_STATUS, "seccomp:", 1);
  machine.accounts_strictly = number_in_file("/proc/sys/vm/overcommit_memory", "", 0) == 2;
  machine.can_collapse = sys_madvise(range_at(0, 0), LINUX_MADV_COLLAPSE) == 0;
  return !machine.forbids_thp && number_in_file(OWN_STATUS, "thp_enabled:", 1);
}

// Reads the settings at its first call. No other system call may come before it has said yes.
static bool machine_allows(void) {
  static enum answer allows;
  if (allows == UNKNOWN)
    allows = read_machine() ? YES : NO;
  return allows == YES && !LOAD(process.uses_userfaultfd);
}

static uint64_t cgroup_number(const char *folder, const char *file, const char *key,
                              uint64_t absent) {
  static char path[sizeof(struct cgroup) + 32];
  append(&TEXT_IN(path), "%s/%s", folder, file);
  return number_in_file(path, key, absent);
}

static uint64_t left_in_cgroups(void) {
  static struct cgroup group;
  group.number = cgroup_number;
  uint64_t left = UINT64_MAX;
  open_reader(&maps_reader, "/proc/self/cgroup");
  for (const char *line; (line = next_maps_line());) {
    for (start_cgroup_walk(&group, line, "memory"); next_cgroup(&group);) {
      uint64_t limit = cgroup_memory_limit(&group).bytes;
      if (limit < NO_CGROUP_LIMIT)
        left = min_u64(left, limit - min_u64(limit, cgroup_memory_kept(&group)));
    }
  }
  close_reader(&maps_reader);
  return left;
}

static uint64_t in_meminfo(const char *key) {
  return number_in_file("/proc/meminfo", key, 0) << 10;
}

static struct free_memory find_free_memory(void) {
  uint64_t left = left_in_cgroups();
  return (struct free_memory){min_u64(in_meminfo("memavailable:"), left), left != UINT64_MAX};
}

// The machine's free memory, less what all processes have mapped and not yet touched.
static uint64_t uncommitted_memory(void) {
  uint64_t available = in_meminfo("memavailable:");
  uint64_t room = available + in_meminfo("anonpages:") + in_meminfo("shmem:");
  return min_u64(available, room - min_u64(room, in_meminfo("committed_as:")));
}

static struct rusage usage_so_far(void) {
  struct rusage usage = {0};
  sys_call(SYS_getrusage, RUSAGE_SELF, (uintptr_t)&usage, 0, 0);
  return usage;
}

static long raw_call(long number, uint64_t a, uint64_t b, uint64_t c, uint64_t d) {
  struct sys_result result = sys_call(number, a, b, c, d);
  return result.error ? -1 : (long)result.value;
}

// sys_close() of its descriptor must follow: we keep none open.
static struct pagemap *open_own_pagemap(void) {
  static struct pagemap map;
  map.fd = sys_open("/proc/self/pagemap").fd;
  map.base_page = process.base_page;
  map.call = raw_call;
  return &map;
}
