// SPDX-License-Identifier: MIT

#include "collapse.h"

#include "lib/base/text.h"
#include "lib/cli/json.h"
#include "lib/cli/program.h"
#include "lib/proc/pids.h"

uint64_t collapsed_bytes(const struct pass *pass) {
  uint64_t bytes = 0;
  for (int memory = 0; memory < MEMORY_COUNT; memory++)
    bytes += pass->outcomes[memory].collapsed;
  return bytes;
}

int exit_status_of(enum cause_kind stop) {
  if (stop == CAUSE_GONE || stop == CAUSE_PERMISSION_DENIED || stop == CAUSE_NO_CAPABILITY)
    return EXIT_TROUBLE;
  return stop ? EXIT_FINDING : EXIT_GOOD;
}

static struct cause explain(const struct pass *pass) {
  return cause_with(pass->stop, .detail = "PR_SET_THP_DISABLE, or HUGEALIGN in its environment");
}

static json_t *pass_as_json(const struct pass *pass, uint64_t added) {
  json_t *entry =
      json_pack("{s:i, s:o, s:s?, s:s?, s:o, s:o, s:o}", "pid", pass->pid, "command",
                json_text(command_of(pass->pid)), "cause", explain(pass).name, "reason",
                pass->stop ? cause_text(explain(pass)) : NULL, "added_bytes", json_count(added),
                "copy_on_write_bytes", json_count(pass->copy_on_write), "refused_bytes",
                json_count(pass->refused));
  for (int memory = 0; memory < MEMORY_COUNT; memory++) {
    const struct outcome *outcome = &pass->outcomes[memory];
    json_object_set_new(entry, memory_name(memory),
                        json_pack("{s:o, s:o, s:o}", "resident_bytes",
                                  json_count(outcome->after.resident), "huge_bytes",
                                  json_count(outcome->after.huge), "collapsed_bytes",
                                  json_count(outcome->collapsed)));
  }
  return entry;
}

static void print_pass(const struct pass *pass, uint64_t added) {
  printf("%d %s: ", pass->pid, printable(command_of(pass->pid)));
  if (collapsed_bytes(pass))
    printf("%s %s huge, for %s more memory\n", size_text(collapsed_bytes(pass)),
           pass->is_dry_run ? "could become" : "became", size_text(added));
  else
    puts("nothing to collapse. hugealign-status shows why memory is on small pages");
  for (int memory = 0; memory < MEMORY_COUNT; memory++) {
    struct data_use use = pass->outcomes[memory].after;
    if (use.huge || pass->outcomes[memory].collapsed || memory == MEMORY_HEAP)
      printf("  %-6s %6s of %s is huge\n", memory_name(memory),
             percent_text(use.huge, use.resident), size_text(use.resident));
  }
  if (pass->copy_on_write)
    printf("  %s left alone: shared with a forked process, or only read\n",
           size_text(pass->copy_on_write));
  if (pass->refused)
    printf("  %s refused by the kernel for now: its pages are locked or pinned\n",
           size_text(pass->refused));
}

void report_pass(const struct pass *pass, uint64_t added, json_t *processes) {
  if (processes)
    json_array_append_new(processes, pass_as_json(pass, added));
  else if (!pass->stop || collapsed_bytes(pass))
    print_pass(pass, added);
  if (pass->stop)
    complain("%d: %s", pass->pid, cause_text(explain(pass)));
}
