// SPDX-License-Identifier: MIT

#include "lib/base/text.h"
#include "lib/cli/json.h"
#include "lib/cli/program.h"
#include "report.h"

#include <inttypes.h>

static const char *processes_text(struct process_counts counts) {
  uint64_t all = counts.read + counts.unreadable;
  if (!all)
    return "stopped";
  return format("%" PRIu64 " process%s%s", all, all == 1 ? "" : "es",
                counts.unreadable ? format(", %" PRIu64 " unreadable", counts.unreadable) : "");
}

static void print_amounts(enum memory memory, struct amounts amounts) {
  const char *missing = format(", %s missing", size_text(amounts.missing));
  printf("  %-6s %6s of %s%s\n", memory_name(memory), percent_text(amounts.huge, amounts.bytes),
         size_text(amounts.bytes), amounts.missing ? painted(RED, missing) : "");
}

void print_unit(const struct unit *unit) {
  printf("%s: %s%s\n", printable(unit->name), unit->is_enabled ? "enabled, " : "",
         processes_text(unit->processes));
  for (int memory = 0; memory < MEMORY_COUNT; memory++)
    if (unit->amounts[memory].bytes)
      print_amounts(memory, unit->amounts[memory]);
}

json_t *unit_as_json(const struct unit *unit) {
  json_t *entry = json_pack("{s:o, s:b, s:o, s:o}", "unit", json_text(unit->name), "enabled",
                            unit->is_enabled, "read_processes", json_count(unit->processes.read),
                            "unreadable_processes", json_count(unit->processes.unreadable));
  for (int memory = 0; memory < MEMORY_COUNT; memory++) {
    struct amounts amounts = unit->amounts[memory];
    json_object_set_new(entry, memory_name(memory),
                        json_pack("{s:o, s:o, s:o}", "bytes", json_count(amounts.bytes),
                                  "huge_bytes", json_count(amounts.huge), "missing_bytes",
                                  json_count(amounts.missing)));
  }
  return entry;
}
