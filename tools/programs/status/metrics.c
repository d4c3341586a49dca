// SPDX-License-Identifier: MIT
//
// Prometheus's text format. All samples of a metric must stand together, so they wait in memory.

#include "lib/base/text.h"
#include "lib/proc/pids.h"
#include "status.h"
#include <inttypes.h>
#include <string.h>

#define FOR_EACH_METRIC(X)                                                                         \
  X(code_bytes, "Code of a program or library, less stray windows.")                               \
  X(code_huge_bytes, "Code that the page tables show on huge pages.")                              \
  X(code_small_bytes, "Code that is on small pages, or would be once it runs.")                    \
  X(process_code_bytes, "The sum of hugealign_code_bytes for a process.")                          \
  X(process_code_huge_bytes, "The sum of hugealign_code_huge_bytes for a process.")                \
  X(process_code_small_bytes, "The sum of hugealign_code_small_bytes for a process.")              \
  X(heap_bytes, "Resident private memory that is in no file.")                                     \
  X(heap_huge_bytes, "The part of hugealign_heap_bytes that is on huge pages.")                    \
  X(shared_bytes, "Resident shared, writable memory.")                                             \
  X(shared_huge_bytes, "The part of hugealign_shared_bytes that is on huge pages.")                \
  X(unit_bytes, "Code, heap or shared memory of a service or container, counted once.")            \
  X(unit_huge_bytes, "The part of hugealign_unit_bytes that is on huge pages.")                    \
  X(unit_missing_bytes, "What was expected on huge pages and is not. Alert on this.")              \
  X(unit_processes, "Processes of a service or container. None if it is stopped.")                 \
  X(unit_enabled, "1 if hugealign-service has enabled the unit.")                                  \
  X(processes, "Processes that were read, and those that could not be.")

struct metric {
  const char *name, *help;
  struct buffer samples;
};

#define AS_VARIABLE(word, help) static struct metric word = {"hugealign_" #word, help, {0}};
FOR_EACH_METRIC(AS_VARIABLE)

static void add_sample(struct metric *metric, const char *labels, uint64_t value) {
  fprintf(stream_of(&metric->samples), "%s{%s} %" PRIu64 "\n", metric->name, labels, value);
}

static const char *label(const char *name, const char *value) {
  return format("%s=\"%s\"", name, encoded(value, "\\\"", "\\%c"));
}

// dlmopen can load a file twice, and a scrape fails on two samples with the same labels.
static const char *labels_of(const struct inspection *inspection, const struct object *object) {
  unsigned earlier = 0;
  for (const struct object *other = inspection->objects; other < object; other++)
    earlier += strcmp(other->path, object->path) == 0;
  return format("%s,main=\"%s\"%s", label("path", object->path),
                object->is_program ? "true" : "false",
                earlier ? format(",instance_of_path=\"%u\"", earlier) : "");
}

void collect_process_metrics(const struct inspection *inspection, const char *glob) {
  int pid = inspection->process.pid;
  const char *process = format("pid=\"%d\",%s", pid, label("command", command_of(pid)));
  for (const struct object *o = inspection->objects;
       o < inspection->objects + inspection->object_count; o++) {
    if (!object_matches(o, glob) || is_tiny(o))
      continue;
    const char *labels = joined(process, ",", labels_of(inspection, o));
    add_sample(&code_bytes, labels, o->counted_bytes);
    add_sample(&code_huge_bytes, labels, o->huge_bytes);
    add_sample(&code_small_bytes, labels, o->counted_bytes - o->huge_bytes - o->untouched_bytes);
  }
  struct code_total total = total_of(inspection, glob);
  struct data_use heap = inspection->data[MEMORY_HEAP].in_full.use,
                  shared = inspection->data[MEMORY_SHARED].in_full.use;
  add_sample(&process_code_bytes, process, total.counted_bytes);
  add_sample(&process_code_huge_bytes, process, total.huge_bytes);
  add_sample(&process_code_small_bytes, process,
             total.counted_bytes - total.huge_bytes - total.untouched_bytes);
  add_sample(&heap_bytes, process, heap.resident);
  add_sample(&heap_huge_bytes, process, heap.huge);
  add_sample(&shared_bytes, process, shared.resident);
  add_sample(&shared_huge_bytes, process, shared.huge);
}

static void add_counts(struct metric *metric, const char *labels, struct process_counts counts) {
  add_sample(metric, joined(labels, ",", label("state", "read")), counts.read);
  add_sample(metric, joined(labels, ",", label("state", "unreadable")), counts.unreadable);
}

void collect_unit_metrics(const struct unit *unit) {
  const char *name = label("unit", unit->name);
  for (int memory = 0; memory < MEMORY_COUNT; memory++) {
    const char *labels = joined(name, ",", label("memory", memory_name(memory)));
    add_sample(&unit_bytes, labels, unit->amounts[memory].bytes);
    add_sample(&unit_huge_bytes, labels, unit->amounts[memory].huge);
    add_sample(&unit_missing_bytes, labels, unit->amounts[memory].missing);
  }
  add_counts(&unit_processes, name, unit->processes);
  add_sample(&unit_enabled, name, unit->is_enabled);
}

static void print_metric(struct metric *metric) {
  if (metric->samples.stream)
    printf("# HELP %s %s\n# TYPE %s gauge\n%s", metric->name, metric->help, metric->name,
           contents_of(&metric->samples));
}

void print_metrics(struct process_counts counts) {
  add_counts(&processes, "", counts);
#define PRINT(word, help) print_metric(&(word));
  FOR_EACH_METRIC(PRINT)
}
