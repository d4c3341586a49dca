// SPDX-License-Identifier: 0BSD
//
// What the kernel tells about the machine and this process.

#include "machine.h"

#include "../system/reader.h"
#include "../system/text.h"

#define CGROUP_PATH_SIZE 512

OWN_FRAME void read_bracketed_word(struct thp_setting *setting) {
  struct reader reader;
  open_reader(&reader, setting->path);
  if (!read_record(&reader, '[', setting->word, sizeof setting->word) ||
      !read_record(&reader, ']', setting->word, sizeof setting->word))
    *setting->word = '\0';
  close_reader(&reader);
}

// The number behind KEY, in the first line that starts with that.
OWN_FRAME uint64_t number_in_file(const char *path, const char *key, uint64_t absent) {
  char line[64] = "";
  const char *value = NULL;
  struct reader reader;
  open_reader(&reader, path);
  while (!value && read_record(&reader, '\n', line, sizeof line))
    value = after_prefix(line, key);
  close_reader(&reader);
  while (value && *value == ' ')
    value++;
  uint64_t number;
  return value && parse_digits(value, 10, &number) ? number : absent;
}

static uint64_t cgroup_number(const char *folder, const char *file, const char *key,
                              uint64_t absent) {
  char path[CGROUP_PATH_SIZE + 32];
  append(&TEXT_IN(path), "%s/memory.%s", folder, file);
  return number_in_file(path, key, absent);
}

// The page cache counts against a limit too, but gives way. memory.stat is dear to read.
static uint64_t left_in_cgroup(const char *folder, bool is_version_1) {
  const uint64_t no_limit = UINT64_C(1) << 62; // version 1 writes a number just below 2^63
  uint64_t limit = is_version_1 ? cgroup_number(folder, "limit_in_bytes", "", no_limit)
                                : min_u64(cgroup_number(folder, "max", "", no_limit),
                                          cgroup_number(folder, "high", "", no_limit));
  if (limit >= no_limit)
    return UINT64_MAX;
  uint64_t kept = is_version_1 ? cgroup_number(folder, "stat", "total_rss ", 0)
                               : cgroup_number(folder, "stat", "anon ", 0) +
                                     cgroup_number(folder, "stat", "shmem ", 0);
  return limit - min_u64(limit, kept);
}

static uint64_t left_up_to_the_root(const char *group, bool is_version_1) {
  char folder[CGROUP_PATH_SIZE];
  struct text text = TEXT_IN(folder);
  append(&text, "/sys/fs/cgroup%s", is_version_1 ? "/memory" : "");
  const char *root_end = text.at;
  append(&text, "%s/", is_word(group, "/") ? "" : group);
  uint64_t left = UINT64_MAX;
  for (char *end = text.at; end >= root_end; end--) {
    if (*end == '/') {
      *end = '\0';
      left = min_u64(left, left_in_cgroup(folder, is_version_1));
    }
  }
  return left;
}

// LINE is "0::GROUP", or for version 1 "ID:memory:GROUP".
static uint64_t left_by_cgroup_line(const char *line) {
  uint64_t id;
  const char *rest = parse_digits(line, 10, &id);
  const char *unified = rest ? after_prefix(rest, "::") : NULL;
  const char *old_style = rest ? after_prefix(rest, ":memory:") : NULL;
  if (unified)
    return left_up_to_the_root(unified, false);
  return old_style ? left_up_to_the_root(old_style, true) : UINT64_MAX;
}

// 0 if /proc is missing: with no bound, nothing is done.
OWN_FRAME uint64_t find_memory_to_spare(void) {
  uint64_t spare = number_in_file("/proc/meminfo", "memavailable:", 0) << 10;
  char line[CGROUP_PATH_SIZE] = "";
  struct reader reader;
  open_reader(&reader, "/proc/self/cgroup");
  while (read_record(&reader, '\n', line, sizeof line))
    spare = min_u64(spare, left_by_cgroup_line(line));
  close_reader(&reader);
  return spare;
}

struct usage usage_so_far(void) {
  struct rusage usage = {0};
  sys_call(SYS_getrusage, RUSAGE_SELF, (uintptr_t)&usage, 0, 0);
  return (struct usage){usage.ru_minflt, (uint64_t)usage.ru_maxrss << 10};
}

bool program_forbids_thp(void) {
  return process_forbids_thp(sys_call(SYS_prctl, LINUX_PR_GET_THP_DISABLE, 0, 0, 0).value);
}

static bool is_unlimited(int resource) {
  uint64_t soft_and_hard[2] = {0, 0};
  sys_call(SYS_prlimit64, 0, resource, 0, (uintptr_t)soft_and_hard);
  return soft_and_hard[0] == UINT64_MAX;
}

bool may_map_ahead(void) {
  return !process.accounts_strictly && is_unlimited(RLIMIT_AS) && is_unlimited(RLIMIT_DATA) &&
         !program_forbids_thp();
}
