// SPDX-License-Identifier: MIT
//
// From a cgroup to the name of a service or container. The name must outlast its processes, since
// each new one starts new series in a monitor.
//
//   /system.slice/system-postgresql.slice/postgresql@15-main.service  postgresql@15-main.service
//   /system.slice/docker-ID.scope/init.scope                          docker-ID.scope
//   /user.slice/user-1000.slice/session-7.scope                       user-1000.slice
//   /kubepods/burstable/podUID/ID                                     kubepods/burstable/podUID/ID

#include "cgroup.h"
#include "lib/base/text.h"
#include "system.h"

#include <fnmatch.h>
#include <string.h>

#define ROOT_UNIT "-.slice"
#define CONTAINER_ID_LENGTH 64

static bool matches(const char *pattern, const char *name) {
  return fnmatch(pattern, name, 0) == 0;
}

static bool is_container_id(const char *name) {
  return strlen(name) == CONTAINER_ID_LENGTH && !name[strspn(name, "0123456789abcdef")];
}

// Where systemd does not manage the tree: the path down to a container, or else its first part.
static const char *foreign_unit(const char *first, char *rest) {
  const char *path = first;
  for (const char *part; (part = strsep(&rest, "/"));) {
    path = joined(path, "/", part);
    if (is_container_id(part))
      return path;
  }
  return first;
}

const char *unit_of_cgroup(const char *path) {
  const char *slice = ROOT_UNIT;
  char *rest = copy_text(path);
  for (const char *part; (part = strsep(&rest, "/"));) {
    // systemd puts this in front of a name that could be taken for one of the kernel's files.
    const char *name = part + (*part == '_');
    if (matches("*.service", name) || matches("*.scope", name) || matches("user-*.slice", name))
      return name;
    if (matches("*.slice", name))
      slice = name;
    else if (*part)
      return foreign_unit(part, rest);
  }
  return slice;
}

// A line is "ID:CONTROLLERS:PATH". With version 1 of cgroups, systemd has a tree of its own.
const char *unit_of_process(int pid) {
  const char *lines = read_text(format("/proc/%d/cgroup", pid));
  const char *own_tree = strstr(lines, ":name=systemd:");
  const char *path = own_tree ? line_value(own_tree, ":name=systemd:") : line_value(lines, "0::");
  return unit_of_cgroup(path ? path : "");
}
