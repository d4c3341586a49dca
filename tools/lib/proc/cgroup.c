// SPDX-License-Identifier: MIT

#include "cgroup.h"

#include "lib/base/text.h"
#include "runtime/plan/cgroup_walk.h"
#include "system.h"

#include <inttypes.h>
#include <string.h>

// Within 5% of a limit, even the 3% that collapsing may add is too much.
#define MARGIN_DIVISOR 20

static uint64_t number_in_file(const char *folder, const char *file, const char *key,
                               uint64_t absent) {
  return number_in(line_value(read_text(format("%s/%s", folder, file)), key), absent);
}

// The limit of one cgroup, or what is left of it.
typedef struct cgroup_limit measure(const struct cgroup *group, uint64_t argument);

static struct limit tightest(const char *groups, const char *controller, measure *measure,
                             uint64_t argument) {
  struct limit limit = {NO_CGROUP_LIMIT, NULL, NULL};
  struct cgroup group = {.number = number_in_file};
  char *rest = copy_text(groups);
  for (const char *line; (line = strsep(&rest, "\n"));) {
    for (start_cgroup_walk(&group, line, controller); next_cgroup(&group);) {
      struct cgroup_limit own = measure(&group, argument);
      if (own.bytes < limit.bytes)
        limit = (struct limit){own.bytes, format("%s/%s", group.folder, own.file),
                               group.is_version_1 ? "-1" : "max"};
    }
  }
  return limit;
}

static struct cgroup_limit whole_memory(const struct cgroup *group, uint64_t unused) {
  (void)unused;
  return cgroup_memory_limit(group);
}

static struct cgroup_limit memory_left_in(const struct cgroup *group, uint64_t margins) {
  struct cgroup_limit limit = cgroup_memory_limit(group);
  if (limit.bytes < NO_CGROUP_LIMIT)
    limit.bytes -=
        min_u64(limit.bytes, cgroup_memory_kept(group) + limit.bytes / MARGIN_DIVISOR * margins);
  return limit;
}

static struct cgroup_limit whole_hugetlb(const struct cgroup *group, uint64_t page_size) {
  int power = unit_power(page_size);
  const char *stem = format("hugetlb.%" PRIu64 "%cB", page_size >> 10 * power, " KMG"[power]);
  const char *ending = group->is_version_1 ? "limit_in_bytes" : "max";
  struct cgroup_limit faults = cgroup_limit_in(group, format("%s.%s", stem, ending));
  struct cgroup_limit reservations = cgroup_limit_in(group, format("%s.rsvd.%s", stem, ending));
  return faults.bytes <= reservations.bytes ? faults : reservations;
}

struct limit memory_limit(void) {
  return tightest(read_text("/proc/self/cgroup"), "memory", whole_memory, 0);
}

struct limit hugetlb_limit(uint64_t page_size) {
  return tightest(read_text("/proc/self/cgroup"), "hugetlb", whole_hugetlb, page_size);
}

static struct limit memory_left(const char *groups, bool keeps_margin) {
  uint64_t left = number_in_file("/proc", "meminfo", "MemAvailable:", NO_CGROUP_LIMIT >> 10) << 10;
  if (keeps_margin)
    left -=
        min_u64(left, (number_in_file("/proc", "meminfo", "MemTotal:", 0) << 10) / MARGIN_DIVISOR);
  struct limit limit = tightest(groups, "memory", memory_left_in, keeps_margin);
  return limit.bytes < left ? limit : (struct limit){left, NULL, NULL};
}

struct limit memory_to_spare(void) {
  return memory_left(read_text("/proc/self/cgroup"), false);
}

enum cause_kind limit_against_collapsing(int pid) {
  struct scope scope = open_scope();
  const char *groups = read_text(format("/proc/%d/cgroup", pid));
  bool is_hidden = strstr(groups, ":/../") || strstr(groups, ":/..\n");
  bool is_near = !is_hidden && memory_left(groups, true).bytes < 2 * thp_size();
  close_scope(scope);
  return is_hidden ? CAUSE_CGROUP_HIDDEN : is_near ? CAUSE_MEMORY_LIMIT : CAUSE_NONE;
}
