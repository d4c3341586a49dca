// SPDX-License-Identifier: MIT

#include "status.h"

#include "lib/base/text.h"
#include "lib/cli/json.h"
#include "lib/cli/program.h"
#include "lib/elf/predict.h"
#include "lib/proc/pids.h"
#include "lib/proc/system.h"

#include <inttypes.h>

#define PICTURE_WIDTH 64

// "file", "file+copy" or null.
static const char *methods_of(const struct object *object) {
  const char *list = NULL;
  for (int method = 0; method < METHOD_COUNT; method++)
    if (object->by_method[method])
      list = list ? format("%s+%s", list, method_name(method)) : method_name(method);
  return list;
}

// Small pages are the file's, and so are shared like those of the file method.
static bool is_shared(const struct object *object) {
  return object->huge_bytes == object->by_method[METHOD_FILE];
}

static char symbol_of(const struct window_state *state) {
  if (state->huge == YES)
    return traits_of(state->method).letter;
  return state->huge == NO ? '.' : '?';
}

// A cell stands for several windows of a large object, and shows a small one if there is any.
static const char *picture_of(const struct object *object) {
  char cells[PICTURE_WIDTH + 1] = "";
  size_t per_cell = (object->window_count + PICTURE_WIDTH - 1) / PICTURE_WIDTH;
  for (size_t i = 0; i < object->window_count; i++) {
    const struct window_state *state = &object->windows[i];
    char *cell = &cells[i / per_cell];
    if (state->window.kind == WINDOW_STRAY)
      *cell = (char)(*cell ? *cell : '\'');
    else if (*cell != '.' && *cell != '?')
      *cell = symbol_of(state);
  }
  return format("[%s]", cells);
}

static void print_reasons(const struct object *object) {
  for (size_t i = 0, end; i < object->window_count; i = end) {
    const struct window_state *state = &object->windows[i];
    end = i + 1;
    if (state->huge == YES || state->window.kind == WINDOW_STRAY)
      continue;
    while (end < object->window_count && object->windows[end].cause == state->cause)
      end++;
    printf("      0x%" PRIx64 ", %zu window%s: %s\n", state->window.start, end - i, plural(end - i),
           cause_text(explain_window(object, state)));
  }
}

static struct range hot_range_in_memory(const struct object *object) {
  return range_at(object->image.bias + object->stub.hot.start, range_size(object->stub.hot));
}

static void print_object(const struct object *object) {
  const char *methods = methods_of(object);
  const char *coverage = format("%6s", percent_text(object->huge_bytes, object->counted_bytes));
  const char *sharing = is_shared(object) ? "shared" : "private";
  printf("  %s of %-10s %-7s %-7s %s %s\n", methods ? painted(GREEN, coverage) : coverage,
         size_text(object->code_bytes), methods ? methods : "-",
         object->is_staged ? "staged" : sharing, printable(object->path),
         is_tiny(object) ? "(smaller than a huge page)" : picture_of(object));
  if (!is_tiny(object))
    print_reasons(object);
  if (object->stub.hot.end)
    printf("      0x%" PRIx64 ": the hot range, %s%s\n", hot_range_in_memory(object).start,
           size_text(range_size(object->stub.hot)),
           object->image.only.end ? "; only its windows count" : "");
  if (range_size(object->second_mapping))
    printf("      0x%" PRIx64
           ": the program has mapped %s of this file again, which is not counted\n",
           object->second_mapping.start, size_text(range_size(object->second_mapping)));
}

static const char *use_text(struct data_use use) {
  return format("%s of %s", percent_text(use.huge, use.resident), size_text(use.resident));
}

static void print_totals(const struct inspection *inspection, const char *glob) {
  struct code_total total = total_of(inspection, glob);
  struct data_use shared = inspection->data[MEMORY_SHARED].in_full.use;
  printf("  total: code %s%s, heap %s%s\n",
         use_text((struct data_use){total.counted_bytes, total.huge_bytes}),
         total.untouched_bytes ? format(" (%s not used yet)", size_text(total.untouched_bytes))
                               : "",
         use_text(inspection->data[MEMORY_HEAP].in_full.use),
         shared.resident ? format(", shared memory %s", use_text(shared)) : "");
}

// Less than a huge page is not worth a line, unless that is the largest part.
static void print_data_causes(const struct inspection *inspection, enum memory kind) {
  const struct data_account *account = &inspection->data[kind].in_full;
  uint64_t largest = account->small[main_data_cause(account)];
  for (int cause = 0; largest && cause < CAUSE_COUNT; cause++)
    if (account->small[cause] >= min_u64(largest, thp_size()))
      printf("      %s, %s: %s\n", data_kind_text(kind), size_text(account->small[cause]),
             cause_text(explain_data(cause, kind, &inspection->data_request)));
  if (account->dense)
    printf("      %s of the small %s is dense. To make it huge now, run as root: "
           "hugealign-collapse %d\n",
           size_text(account->dense), data_kind_text(kind), inspection->process.pid);
}

void print_inspection(const struct inspection *inspection, const char *glob) {
  printf("%d %s\n", inspection->process.pid, printable(command_of(inspection->process.pid)));
  uint64_t tiny_count = 0, tiny_bytes = 0;
  for (const struct object *o = inspection->objects;
       o < inspection->objects + inspection->object_count; o++) {
    if (is_tiny(o) && !glob && !o->is_program) {
      tiny_count++;
      tiny_bytes += o->code_bytes;
    } else if (object_matches(o, glob)) {
      print_object(o);
    }
  }
  if (tiny_count)
    printf("  %" PRIu64 " librar%s smaller than a huge page, with %s of code\n", tiny_count,
           tiny_count == 1 ? "y" : "ies", size_text(tiny_bytes));
  print_totals(inspection, glob);
  for (int kind = MEMORY_HEAP; kind < MEMORY_COUNT; kind++)
    print_data_causes(inspection, kind);
}

static json_t *data_as_json(const struct inspection *inspection, enum memory kind) {
  const struct data_account *account = &inspection->data[kind].in_full;
  json_t *small = json_array();
  for (int cause = 0; cause < CAUSE_COUNT; cause++) {
    if (!account->small[cause])
      continue;
    struct cause why = explain_data(cause, kind, &inspection->data_request);
    json_array_append_new(small,
                          json_pack("{s:o, s:s, s:s}", "bytes", json_count(account->small[cause]),
                                    "cause", why.name, "reason", cause_text(why)));
  }
  return json_pack("{s:o, s:o, s:o, s:o}", "resident_bytes", json_count(account->use.resident),
                   "huge_bytes", json_count(account->use.huge), "dense_bytes",
                   json_count(account->dense), "small", small);
}

static json_t *object_as_json(const struct object *object) {
  json_t *windows = json_array();
  for (size_t i = 0; i < object->window_count; i++) {
    const struct window_state *s = &object->windows[i];
    json_array_append_new(
        windows, json_pack("{s:o, s:s, s:o, s:o, s:s?, s:s?, s:s?}", "address",
                           json_address(s->window.start), "kind", window_kind_name(s->window.kind),
                           "code_bytes", json_count(s->window.code_bytes), "huge",
                           s->huge == UNKNOWN ? json_null() : json_boolean(s->huge == YES),
                           "method", s->huge == YES ? method_name(s->method) : NULL, "cause",
                           s->huge == YES ? NULL : explain_window(object, s).name, "reason",
                           s->huge == YES ? NULL : cause_text(explain_window(object, s))));
  }
  return json_pack("{s:o, s:b, s:o, s:o, s:f, s:s?, s:b, s:b, s:o, s:o, s:o, s:o}", "path",
                   json_text(object->path), "main", object->is_program, "code_bytes",
                   json_count(object->code_bytes), "huge_bytes", json_count(object->huge_bytes),
                   "coverage", share(object->huge_bytes, object->counted_bytes), "method",
                   methods_of(object), "shared", is_shared(object), "staged", object->is_staged,
                   "untouched_bytes", json_count(object->untouched_bytes), "second_mapping_bytes",
                   json_count(range_size(object->second_mapping)), "hot_range",
                   json_range(hot_range_in_memory(object)), "windows", windows);
}

json_t *inspection_as_json(const struct inspection *inspection, const char *glob) {
  json_t *objects = json_array();
  for (size_t i = 0; i < inspection->object_count; i++)
    if (object_matches(&inspection->objects[i], glob))
      json_array_append_new(objects, object_as_json(&inspection->objects[i]));
  struct code_total total = total_of(inspection, glob);
  return json_pack("{s:i, s:o, s:o, s:o, s:o, s:f, s:o, s:o, s:o}", "pid", inspection->process.pid,
                   "command", json_text(command_of(inspection->process.pid)), "code_bytes",
                   json_count(total.code_bytes), "huge_bytes", json_count(total.huge_bytes),
                   "untouched_bytes", json_count(total.untouched_bytes), "coverage",
                   share(total.huge_bytes, total.counted_bytes), "heap",
                   data_as_json(inspection, MEMORY_HEAP), "shared_memory",
                   data_as_json(inspection, MEMORY_SHARED), "objects", objects);
}

static const char *processes_text(struct process_counts counts) {
  uint64_t all = counts.read + counts.unreadable;
  if (!all)
    return "stopped";
  return format("%" PRIu64 " process%s%s", all, all == 1 ? "" : "es",
                counts.unreadable ? format(", %" PRIu64 " unreadable", counts.unreadable) : "");
}

void print_unit(const struct unit *unit) {
  printf("%s: %s%s\n", printable(unit->name), unit->is_enabled ? "enabled, " : "",
         processes_text(unit->processes));
  for (int memory = 0; memory < MEMORY_COUNT; memory++) {
    struct amounts amounts = unit->amounts[memory];
    const char *missing = format(", %s missing", size_text(amounts.missing));
    if (amounts.bytes)
      printf("  %-6s %6s of %s%s\n", memory_name(memory), percent_text(amounts.huge, amounts.bytes),
             size_text(amounts.bytes), amounts.missing ? painted(RED, missing) : "");
  }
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
