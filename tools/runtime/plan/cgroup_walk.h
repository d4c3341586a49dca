// SPDX-License-Identifier: 0BSD
#ifndef HUGEALIGN_CGROUP_WALK_H
#define HUGEALIGN_CGROUP_WALK_H

// A process's cgroup and those above it, in either version. The heap's code and the programs each
// bring their own way to read a file.

#include "words.h"

// Version 1 writes "no limit" as a number just below 2^63.
#define NO_CGROUP_LIMIT (UINT64_C(1) << 62)

struct cgroup {
  // The number that follows KEY in FILE of FOLDER, in the first line that starts with KEY.
  uint64_t (*number)(const char *folder, const char *file, const char *key, uint64_t absent);
  bool is_version_1;
  size_t root_length, length;
  char folder[512];
};

static inline void add_to_folder(struct cgroup *group, const char *text) {
  for (; *text && group->length < sizeof group->folder - 2; text++)
    group->folder[group->length++] = *text;
}

// LINE is of /proc/PID/cgroup, without its newline: "0::GROUP", or "ID:CONTROLLER:GROUP".
static inline void start_cgroup_walk(struct cgroup *group, const char *line,
                                     const char *controller) {
  uint64_t id;
  const char *rest = parse_digits(line, 10, &id);
  const char *named = rest && *rest ? after_prefix(rest + 1, controller) : NULL;
  const char *path = rest ? after_prefix(named ? named : rest, named ? ":" : "::") : NULL;
  group->is_version_1 = named;
  group->length = 0;
  add_to_folder(group, named ? "/sys/fs/cgroup/" : "/sys/fs/cgroup");
  add_to_folder(group, named ? controller : "");
  group->root_length = group->length;
  add_to_folder(group, path && !is_word(path, "/") ? path : "");
  if (path)
    group->folder[group->length++] = '/';
}

// Steps to the process's own cgroup, and then up to the root.
static inline bool next_cgroup(struct cgroup *group) {
  while (group->length > group->root_length) {
    if (group->folder[--group->length] == '/') {
      group->folder[group->length] = '\0';
      return true;
    }
  }
  return false;
}

struct cgroup_limit {
  uint64_t bytes; // NO_CGROUP_LIMIT or more if there is none
  const char *file;
};

static inline struct cgroup_limit cgroup_limit_in(const struct cgroup *group, const char *file) {
  return (struct cgroup_limit){group->number(group->folder, file, "", NO_CGROUP_LIMIT), file};
}

// Past memory.high a process is not killed, but throttled until it might as well be.
static inline struct cgroup_limit cgroup_memory_limit(const struct cgroup *group) {
  if (group->is_version_1)
    return cgroup_limit_in(group, "memory.limit_in_bytes");
  struct cgroup_limit max = cgroup_limit_in(group, "memory.max");
  struct cgroup_limit high = cgroup_limit_in(group, "memory.high");
  return high.bytes < max.bytes ? high : max;
}

// What cannot be reclaimed. The page cache counts against a limit too, but gives way.
static inline uint64_t cgroup_memory_kept(const struct cgroup *group) {
  bool is_old = group->is_version_1;
  return group->number(group->folder, "memory.stat", is_old ? "total_rss " : "anon ", 0) +
         group->number(group->folder, "memory.stat", is_old ? "total_shmem " : "shmem ", 0);
}

#endif
