// SPDX-License-Identifier: MIT

#include "mounts.h"
#include "lib/base/text.h"
#include "system.h"
#include <string.h>
#include <sys/sysmacros.h>

// A line is "ID PARENT MAJOR:MINOR ROOT PLACE ... - TYPE SOURCE ...", with blanks in paths escaped.
bool has_staging_mount(int pid, uint64_t device) {
  if (!is_on_memory_device(device))
    return false;
  struct scope scope = open_scope();
  const char *number = format(" 0:%u /", (unsigned)device);
  char *rest = copy_text(read_text(format("/proc/%d/mountinfo", pid)));
  bool found = false;
  for (const char *line; !found && (line = strsep(&rest, "\n"));)
    found = strstr(line, number) && strstr(line, " - tmpfs " STAGING_SOURCE " ");
  close_scope(scope);
  return found;
}

uint64_t mapping_device(uint64_t stat_device) {
  return (uint64_t)major(stat_device) << 32 | minor(stat_device);
}
