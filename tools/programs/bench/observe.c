// SPDX-License-Identifier: MIT
//
// Watching a run through /proc alone, since tracing would break sanitizers and debuggers in it. The
// run is stopped for each look. The looks get rarer as it goes on, so a long run stays cheap, and a
// process is still seen if it takes a few percent of the time.

#include "family.h"
#include "lib/base/text.h"
#include "lib/proc/process.h"
#include "lib/proc/system.h"
#include "runs.h"
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define SHORTEST_SLICE_SECONDS 0.0005
#define SLICE_SHARE 0.04

static void keep_larger(struct data_use *kept, struct data_use seen) {
  *kept = (struct data_use){max_u64(kept->resident, seen.resident), max_u64(kept->huge, seen.huge)};
}

// A JIT compiler's code may be huge in any arm.
static bool is_ours_to_treat(const struct bench *bench, const struct arm *arm,
                             const struct mapping *m) {
  if (m->backing != BACKING_FILE)
    return m->backing == BACKING_OUR_MEMFD || arm->prefix ||
           (arm->parts & PART_CODE && !bench->can_stage);
  for (size_t i = 0; i < bench->files.count; i++)
    if (strcmp(bench->files.paths[i], m->path) == 0)
      return true;
  return arm->prefix;
}

// Until its last exec, a process runs our program or the launcher.
static bool has_yet_to_become_the_command(const struct bench *bench, pid_t pid) {
  struct stat running;
  return stat(format("/proc/%d/exe", pid), &running) == 0 &&
         (is_same_inode(bench->launcher, &running) || is_same_inode("/proc/self/exe", &running));
}

static void look_at(const struct bench *bench, struct arm *arm, pid_t pid,
                    struct file_list *found) {
  if (has_yet_to_become_the_command(bench, pid))
    return;
  struct process process;
  open_process(pid, &process);
  uint64_t huge_code = 0;
  for (const struct mapping *m = process.mappings; m < process.mappings + process.mapping_count;
       m++) {
    if (m->access & PF_X && m->huge && is_ours_to_treat(bench, arm, m))
      huge_code += m->huge;
    if (found && m->access & PF_X && m->backing == BACKING_FILE)
      add_file(found, m->path);
  }
  struct data_uses data = data_uses_of(&process);
  arm->seen.huge_code = max_u64(arm->seen.huge_code, huge_code);
  keep_larger(&arm->seen.data.heap, data.heap);
  keep_larger(&arm->seen.data.shared, data.shared);
  close_process(&process);
}

void observe(const struct bench *bench, struct arm *arm, struct file_list *found) {
  struct run run = start_run(bench, arm);
  arm->seen = (struct observation){0};
  for (bool goes_on = true; goes_on;) {
    goes_on = advance(&run, SHORTEST_SLICE_SECONDS + run.seconds * SLICE_SHARE);
    struct family family = family_of(treated_family(&run));
    for (size_t i = 0; i < family.count; i++) {
      look_at(bench, arm, family.members[i], found);
      pid_t group = getpgid(family.members[i]);
      arm->seen.left_its_group |= !bench->request.server && group > 0 && group != run.timed.group;
    }
    free(family.members);
  }
  finish_run(&run);
}
