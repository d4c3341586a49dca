// SPDX-License-Identifier: MIT
//
// Prometheus's text format. All samples of a metric must stand together, so they wait in memory.

#include "lib/base/memory.h"
#include "lib/base/text.h"
#include "status.h"
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#define FOR_EACH_METRIC(X)                                                                         \
  X(code_bytes, "Code of a program or library, less stray windows.")                               \
  X(code_huge_bytes, "Code that the page tables show on huge pages.")                              \
  X(code_small_bytes, "Code that is on small pages, or would be once it runs. Alert on this.")     \
  X(process_code_bytes, "The sum of hugealign_code_bytes for a process.")                          \
  X(process_code_huge_bytes, "The sum of hugealign_code_huge_bytes for a process.")                \
  X(process_code_small_bytes, "The sum of hugealign_code_small_bytes for a process.")              \
  X(heap_bytes, "Resident private memory that is in no file.")                                     \
  X(heap_huge_bytes, "The part of hugealign_heap_bytes that is on huge pages.")                    \
  X(shared_bytes, "Resident shared, writable memory.")                                             \
  X(shared_huge_bytes, "The part of hugealign_shared_bytes that is on huge pages.")

struct metric {
  const char *name, *help;
  FILE *samples;
  char *text;
  size_t size;
};

#define AS_VARIABLE(word, help)                                                                    \
  static struct metric word = {"hugealign_" #word, help, NULL, NULL, 0};
FOR_EACH_METRIC(AS_VARIABLE)

static void add_sample(struct metric *metric, const char *labels, uint64_t value) {
  if (!metric->samples)
    metric->samples = allocated(open_memstream(&metric->text, &metric->size));
  fprintf(metric->samples, "%s{%s} %" PRIu64 "\n", metric->name, labels, value);
}

static const char *label(const char *name, const char *value) {
  return format("%s=\"%s\"", name, encoded(value, "\\\"", "\\%c"));
}

static uint64_t small_bytes_of(const struct object *object) {
  return object->counted_bytes - object->huge_bytes - object->untouched_bytes;
}

// dlmopen can load a file twice, and a scrape fails on two samples with the same labels.
static const char *labels_of(const struct survey *survey, const struct object *object) {
  unsigned earlier = 0;
  for (const struct object *other = survey->objects; other < object; other++)
    earlier += strcmp(other->path, object->path) == 0;
  return format("%s,main=\"%s\"%s", label("path", object->path),
                object->is_program ? "true" : "false",
                earlier ? format(",instance_of_path=\"%u\"", earlier) : "");
}

void collect_metrics(const struct survey *survey, const char *glob) {
  int pid = survey->process.pid;
  const char *process = format("pid=\"%d\",%s", pid, label("command", command_of(pid)));
  for (const struct object *o = survey->objects; o < survey->objects + survey->object_count; o++) {
    if (!object_matches(o, glob) || is_tiny(o))
      continue;
    const char *labels = joined(process, ",", labels_of(survey, o));
    add_sample(&code_bytes, labels, o->counted_bytes);
    add_sample(&code_huge_bytes, labels, o->huge_bytes);
    add_sample(&code_small_bytes, labels, small_bytes_of(o));
  }
  struct object total = total_of(survey, glob);
  struct data_use heap = data_uses_of(&survey->process).heap,
                  shared = data_uses_of(&survey->process).shared;
  add_sample(&process_code_bytes, process, total.counted_bytes);
  add_sample(&process_code_huge_bytes, process, total.huge_bytes);
  add_sample(&process_code_small_bytes, process, small_bytes_of(&total));
  add_sample(&heap_bytes, process, heap.resident);
  add_sample(&heap_huge_bytes, process, heap.huge);
  add_sample(&shared_bytes, process, shared.resident);
  add_sample(&shared_huge_bytes, process, shared.huge);
}

static void print_metric(struct metric *metric) {
  if (!metric->samples)
    return;
  fclose(metric->samples);
  printf("# HELP %s %s\n# TYPE %s gauge\n%s", metric->name, metric->help, metric->name,
         metric->text);
  free(metric->text);
}

void print_metrics(void) {
#define PRINT(word, help) print_metric(&(word));
  FOR_EACH_METRIC(PRINT)
}
