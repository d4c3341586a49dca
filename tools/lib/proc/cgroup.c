// SPDX-License-Identifier: MIT

#include "cgroup.h"

#include "lib/base/text.h"
#include "system.h"

#include <inttypes.h>
#include <string.h>

// Version 1 writes "no limit" as a number just below 2^63.
#define NO_LIMIT (UINT64_C(1) << 62)

// Within 5% of a limit, even the 3% that collapsing may add is too much.
#define MARGIN_DIVISOR 20

// What of the cgroup's memory cannot be reclaimed. The page cache counts too, but gives way.
static uint64_t memory_kept_by(const char *directory) {
  static const char *const kinds[] = {"anon ", "shmem ", "total_rss "};
  const char *usage = read_text(format("%s/memory.stat", directory));
  uint64_t bytes = 0;
  for (size_t i = 0; i < COUNT_OF(kinds); i++)
    bytes += number_in(line_value(usage, kinds[i]), 0);
  return bytes;
}

enum measure { WHOLE_LIMIT, WHAT_IS_LEFT, WHAT_IS_LEFT_BELOW_MARGIN };

static void tighten(struct limit *limit, const char *mount, const char *group, const char *file,
                    const char *unlimited, enum measure measure) {
  char *level = group ? (char *)format("%s/", group) : NULL;
  for (char *slash; level && (slash = strrchr(level, '/'));) {
    *slash = '\0';
    const char *directory = format("%s%s", mount, strcmp(level, "/") ? level : "");
    const char *path = format("%s/%s", directory, file);
    uint64_t bytes = number_in(read_text(path), NO_LIMIT);
    if (bytes < NO_LIMIT && measure == WHAT_IS_LEFT_BELOW_MARGIN)
      bytes -= bytes / MARGIN_DIVISOR;
    if (bytes < NO_LIMIT && measure != WHOLE_LIMIT)
      bytes -= min_u64(bytes, memory_kept_by(directory));
    if (bytes < limit->bytes)
      *limit = (struct limit){bytes, path, unlimited};
  }
}

static struct limit find_limit(const char *groups, const char *controller, const char *stem,
                               enum measure measure) {
  struct limit limit = {NO_LIMIT, NULL, NULL};
  const char *key = format(":%s:", controller);
  const char *old_style = strstr(groups, key);
  tighten(&limit, "/sys/fs/cgroup", line_value(groups, "0::"), format("%s.max", stem), "max",
          measure);
  if (old_style)
    tighten(&limit, format("/sys/fs/cgroup/%s", controller), line_value(old_style, key),
            format("%s.limit_in_bytes", stem), "-1", measure);
  return limit;
}

static const char *own_groups(void) {
  return read_text("/proc/self/cgroup");
}

struct limit memory_limit(void) {
  return find_limit(own_groups(), "memory", "memory", WHOLE_LIMIT);
}

struct limit hugetlb_limit(uint64_t page_size) {
  int power = unit_power(page_size);
  const char *stem = format("hugetlb.%" PRIu64 "%cB", page_size >> 10 * power, " KMG"[power]);
  struct limit on_faults = find_limit(own_groups(), "hugetlb", stem, WHOLE_LIMIT);
  struct limit on_reservations =
      find_limit(own_groups(), "hugetlb", format("%s.rsvd", stem), WHOLE_LIMIT);
  return on_faults.bytes <= on_reservations.bytes ? on_faults : on_reservations;
}

static struct limit memory_left(const char *groups, enum measure measure) {
  const char *machine = read_text("/proc/meminfo");
  uint64_t in_machine = number_in(line_value(machine, "MemAvailable:"), NO_LIMIT >> 10) << 10;
  uint64_t margin = (number_in(line_value(machine, "MemTotal:"), 0) << 10) / MARGIN_DIVISOR;
  if (measure == WHAT_IS_LEFT_BELOW_MARGIN)
    in_machine -= min_u64(in_machine, margin);
  struct limit limit = find_limit(groups, "memory", "memory", measure);
  // Past this one a process is not killed, but throttled until it might as well be.
  tighten(&limit, "/sys/fs/cgroup", line_value(groups, "0::"), "memory.high", "max", measure);
  return limit.bytes < in_machine ? limit : (struct limit){in_machine, NULL, NULL};
}

struct limit memory_to_spare(void) {
  return memory_left(own_groups(), WHAT_IS_LEFT);
}

enum answer is_near_memory_limit(int pid) {
  const char *groups = read_text(format("/proc/%d/cgroup", pid));
  if (strstr(groups, ":/../") || strstr(groups, ":/..\n"))
    return UNKNOWN;
  return memory_left(groups, WHAT_IS_LEFT_BELOW_MARGIN).bytes < 2 * thp_size() ? YES : NO;
}
