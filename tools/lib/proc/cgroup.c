// SPDX-License-Identifier: MIT

#include "cgroup.h"

#include "lib/base/text.h"
#include "system.h"

#include <inttypes.h>
#include <libgen.h>
#include <string.h>

// Version 1 writes "no limit" as a number just below 2^63.
#define NO_LIMIT (UINT64_C(1) << 62)

static void tighten(struct limit *limit, const char *mount, const char *group, const char *file,
                    const char *unlimited) {
  char *directory = group ? (char *)format("%s/", group) : NULL;
  for (char *slash; directory && (slash = strrchr(directory, '/'));) {
    *slash = '\0';
    const char *path = format("%s%s/%s", mount, strcmp(directory, "/") ? directory : "", file);
    uint64_t bytes = number_in(read_text(path), NO_LIMIT);
    if (bytes < limit->bytes)
      *limit = (struct limit){bytes, path, unlimited};
  }
}

static struct limit find_limit(const char *controller, const char *stem) {
  struct limit limit = {NO_LIMIT, NULL, NULL};
  const char *groups = read_text("/proc/self/cgroup");
  const char *key = format(":%s:", controller);
  const char *old_style = strstr(groups, key);
  tighten(&limit, "/sys/fs/cgroup", line_value(groups, "0::"), format("%s.max", stem), "max");
  if (old_style)
    tighten(&limit, format("/sys/fs/cgroup/%s", controller), line_value(old_style, key),
            format("%s.limit_in_bytes", stem), "-1");
  return limit;
}

struct limit memory_limit(void) {
  return find_limit("memory", "memory");
}

struct limit hugetlb_limit(uint64_t page_size) {
  int power = unit_power(page_size);
  const char *stem = format("hugetlb.%" PRIu64 "%cB", page_size >> 10 * power, " KMG"[power]);
  struct limit on_faults = find_limit("hugetlb", stem);
  struct limit on_reservations = find_limit("hugetlb", format("%s.rsvd", stem));
  return on_faults.bytes <= on_reservations.bytes ? on_faults : on_reservations;
}

struct limit memory_to_spare(void) {
  uint64_t in_machine =
      number_in(line_value(read_text("/proc/meminfo"), "MemAvailable:"), NO_LIMIT >> 10) << 10;
  struct limit limit = memory_limit();
  if (limit.path) {
    // The page cache counts against the limit too, but gives way.
    static const char *const kept[] = {"anon ", "shmem ", "total_rss "};
    const char *usage = read_text(format("%s/memory.stat", dirname(copy_text(limit.path))));
    for (size_t i = 0; i < COUNT_OF(kept); i++)
      limit.bytes -= min_u64(limit.bytes, number_in(line_value(usage, kept[i]), 0));
  }
  return limit.bytes < in_machine ? limit : (struct limit){in_machine, NULL, NULL};
}
