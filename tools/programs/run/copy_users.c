// SPDX-License-Identifier: MIT
//
// One pass over /proc can miss a daemon that forks twice: the pass lists the parent, which then
// forks and exits before its turn. So whenever a process turns out to have gone, there is another
// pass for its children. Those that were found gone before do not count, or a zombie would keep us
// at it.

#include "copy_users.h"
#include "lib/base/memory.h"
#include "lib/base/text.h"
#include "lib/proc/mounts.h"
#include "lib/proc/system.h"
#include <dirent.h>
#include <stdlib.h>

#define PID_LIMIT (1 << 22) // the kernel's, on every machine

struct search {
  uint64_t device;
  uint8_t *is_examined; // a bit for each process id
  bool has_met_the_dead;
};

static bool examine(struct search *search, pid_t pid) {
  if (search->is_examined[pid / 8] & 1 << pid % 8)
    return false;
  search->is_examined[pid / 8] |= 1 << pid % 8;
  struct scope scope = open_scope();
  bool is_user = has_staging_mount(pid, search->device) &&
                 !line_value(read_text(format("/proc/%d/comm", pid)), WATCHER_NAME);
  search->has_met_the_dead |= !is_user && !*read_text(format("/proc/%d/mountinfo", pid));
  close_scope(scope);
  return is_user;
}

static pid_t search_once(struct search *search) {
  pid_t found = 0;
  DIR *processes = opendir("/proc");
  for (const struct dirent *entry; processes && !found && (entry = readdir(processes));) {
    pid_t pid = (pid_t)(number_in(entry->d_name, 0) % PID_LIMIT);
    if (pid && examine(search, pid))
      found = pid;
  }
  if (processes)
    closedir(processes);
  return found;
}

pid_t find_user_of_copies(dev_t device, pid_t likely) {
  if (has_staging_mount(likely, mapping_device(device)))
    return likely;
  struct search search = {mapping_device(device), allocated(calloc(PID_LIMIT / 8, 1)), true};
  pid_t found = 0;
  while (!found && search.has_met_the_dead) {
    search.has_met_the_dead = false;
    found = search_once(&search);
  }
  free(search.is_examined);
  return found;
}
