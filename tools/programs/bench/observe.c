// SPDX-License-Identifier: MIT
//
// Watching a run through /proc alone. Tracing would break sanitizers and debuggers in it, and
// stopping it for a look would make its epoll_wait fail. The looks get rarer as it goes on, so a
// long run stays cheap, and a process is still seen if it takes a few percent of the time.

#include "bench.h"
#include "lib/base/text.h"
#include "lib/proc/process.h"
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#define SHORTEST_SLICE_SECONDS 0.0005
#define SLICE_SHARE 0.04

static void keep_larger(struct data_use *kept, struct data_use seen) {
  *kept = (struct data_use){max_u64(kept->resident, seen.resident), max_u64(kept->huge, seen.huge)};
}

// A JIT compiler's code may be huge in any arm.
static bool is_our_code(const struct bench *bench, const struct arm *arm, const struct mapping *m) {
  if (arm->prefix || bench->request.against)
    return true;
  if (m->backing == BACKING_FILE)
    return has_file(&bench->files, m->path);
  return m->backing == BACKING_OUR_MEMFD || (arm->parts & PART_CODE && !bench->can_stage);
}

// Until its last exec, a process runs our program or the launcher.
static bool has_yet_to_become_the_command(const struct bench *bench, pid_t pid) {
  struct stat running;
  return stat(format("/proc/%d/exe", pid), &running) == 0 &&
         (is_same_inode(bench->launcher, &running) || is_same_inode("/proc/self/exe", &running));
}

// The memory of all processes at one moment.
struct memory_use {
  uint64_t proportional; // a page that several of them map counts once
  uint64_t mapped, huge; // here it counts for each
};

static void note_pages(const struct bench *bench, struct arm *arm, const struct process *process,
                       struct memory_use *memory) {
  if (!process->mapping_count)
    return;
  const char *rollup = read_text(format("/proc/%d/smaps_rollup", process->pid));
  memory->proportional += number_in(line_value(rollup, "Pss:"), 0) << 10;
  memory->proportional += number_in(line_value(rollup, "Private_Hugetlb:"), 0) << 10;
  uint64_t huge_code = 0;
  for (size_t i = 0; i < process->mapping_count; i++) {
    const struct mapping *m = &process->mappings[i];
    memory->mapped += max_u64(m->resident, m->huge);
    memory->huge += m->huge;
    if (m->access & PF_X && m->huge && is_our_code(bench, arm, m))
      huge_code += m->huge;
  }
  struct data_uses data = data_uses_of(process);
  arm->seen.huge_code = max_u64(arm->seen.huge_code, huge_code);
  keep_larger(&arm->seen.data.heap, data.heap);
  keep_larger(&arm->seen.data.shared, data.shared);
}

static void look_at(const struct run *run, struct arm *arm, struct file_list *found) {
  const struct bench *bench = run->bench;
  struct pids family = family_of(bench->request.server ? run->server.keeper : run->timed.keeper);
  struct memory_use memory = {0};
  for (size_t i = 0; i < family.count; i++) {
    pid_t pid = family.list[i].number, group = getpgid(pid);
    arm->seen.left_its_group |= !bench->request.server && group > 0 && group != run->timed.group;
    struct process process = {.pagemap_fd = -1};
    struct scope scope = open_scope();
    if (!has_yet_to_become_the_command(bench, pid))
      open_process(pid, &process);
    note_pages(bench, arm, &process, &memory);
    close_scope(scope);
    for (size_t j = 0; found && j < process.mapping_count; j++)
      if (process.mappings[j].access & PF_X && process.mappings[j].backing == BACKING_FILE)
        add_file(found, process.mappings[j].path);
    close_process(&process);
  }
  free(family.list);
  if (memory.proportional > arm->seen.peak_bytes) {
    arm->seen.peak_bytes = memory.proportional;
    arm->seen.huge_share = share(memory.huge, memory.mapped);
  }
}

// The kernel knows the peak of the largest single process, which the looks may have missed.
static void note_usage(struct observation *seen, const struct run *run) {
  const struct rusage *usage = &run->timed.ending.usage;
  seen->seconds = run->timed.seconds;
  seen->staging_seconds = run->staging_seconds;
  seen->user_seconds = (double)usage->ru_utime.tv_sec + (double)usage->ru_utime.tv_usec / 1e6;
  seen->read_from_disk = usage->ru_inblock > 0;
  if (!run->bench->request.server)
    seen->peak_bytes = max_u64(seen->peak_bytes, (uint64_t)usage->ru_maxrss << 10);
}

const char *observe(struct bench *bench, struct arm *arm, struct file_list *found) {
  struct run run = start_run(bench, arm);
  arm->seen = (struct observation){0};
  for (bool goes_on = !run.failure; goes_on;) {
    goes_on = advance(&run, SHORTEST_SLICE_SECONDS + run.timed.seconds * SLICE_SHARE);
    look_at(&run, arm, found);
  }
  note_usage(&arm->seen, &run);
  finish_run(&run);
  return run.failure;
}
