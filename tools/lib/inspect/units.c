// SPDX-License-Identifier: MIT
//
// Fifty workers that each map the same buffers must not add up to fifty times their size. Heap and
// shared memory are therefore counted proportionally. Code and shared hugetlb pages are counted for
// each file, with the highest figure that any one process shows.

#include "inspection.h"

#include "lib/base/memory.h"
#include "lib/base/text.h"

#include <string.h>

struct counted_file {
  enum memory memory;
  struct mapping mapping; // for its device and inode
  struct amounts highest;
};

struct unit *unit_named(struct units *units, const char *name) {
  size_t at = 0;
  while (at < units->count && strcmp(units->list[at].name, name) < 0)
    at++;
  if (at < units->count && strcmp(units->list[at].name, name) == 0)
    return &units->list[at];
  units->list = with_one_more(units->list, units->count, sizeof *units->list);
  memmove(units->list + at + 1, units->list + at, (units->count++ - at) * sizeof *units->list);
  struct enabled enabled;
  units->list[at] = (struct unit){.name = allocated(strdup(name)),
                                  .is_enabled = read_enabled(name, &enabled) == RECORD_READ};
  return &units->list[at];
}

void add_enabled_units(struct units *units) {
  for (const char *const *name = units_with_our_files(); *name; name++) {
    struct enabled enabled;
    bool is_template = strstr(*name, "@.");
    if (!is_template && read_enabled(*name, &enabled) == RECORD_READ)
      unit_named(units, *name);
  }
}

static void raise_to(uint64_t value, uint64_t *highest, uint64_t *sum) {
  *sum += value - min_u64(value, *highest);
  *highest = max_u64(value, *highest);
}

static void count_once(struct unit *unit, enum memory memory, const struct mapping *m,
                       struct amounts seen) {
  size_t i = 0;
  while (i < unit->file_count &&
         !(unit->files[i].memory == memory && is_same_file(&unit->files[i].mapping, m)))
    i++;
  if (i == unit->file_count)
    APPEND(unit->files, unit->file_count,
           (struct counted_file){.memory = memory,
                                 .mapping = {.device = m->device, .inode = m->inode}});
  struct amounts *highest = &unit->files[i].highest, *sum = &unit->amounts[memory];
  raise_to(seen.bytes, &highest->bytes, &sum->bytes);
  raise_to(seen.huge, &highest->huge, &sum->huge);
  raise_to(seen.missing, &highest->missing, &sum->missing);
}

// A file that was enabled, but that nothing in the process asks for, was not staged: that failed,
// or the service has not been restarted. Its own layout then says nothing of what a copy would
// give.
uint64_t missing_code_bytes(const struct object *object, const struct enabled *enabled) {
  for (size_t i = 0; !object->is_asked_for && i < enabled->file_count; i++)
    if (strcmp(enabled->files[i], plain_path(object)) == 0)
      return object->counted_bytes - object->huge_bytes - object->untouched_bytes;
  return object->missing_bytes;
}

static void add_data(struct unit *unit, const struct inspection *inspection, enum memory kind,
                     bool is_enabled) {
  const struct data_account *account = &inspection->data[kind].proportional;
  unit->amounts[kind].bytes += account->use.resident;
  unit->amounts[kind].huge += account->use.huge;
  if (is_enabled || inspection->data_request.asked[kind])
    unit->amounts[kind].missing += missing_data_bytes(account, kind, is_enabled);
}

void add_to_unit(struct unit *unit, const struct inspection *inspection, const char *glob) {
  struct enabled enabled = {0};
  if (unit->is_enabled)
    read_enabled(unit->name, &enabled);
  for (size_t i = 0; i < inspection->object_count; i++) {
    const struct object *o = &inspection->objects[i];
    if (object_matches(o, glob) && !is_tiny(o))
      count_once(
          unit, MEMORY_CODE, o->origin,
          (struct amounts){o->counted_bytes, o->huge_bytes, missing_code_bytes(o, &enabled)});
  }
  add_data(unit, inspection, MEMORY_HEAP, enabled.heap);
  add_data(unit, inspection, MEMORY_SHARED, enabled.shared);
  for (size_t i = 0; i < inspection->process.mapping_count; i++) {
    const struct mapping *m = &inspection->process.mappings[i];
    if (is_shared_hugetlb(m))
      count_once(unit, MEMORY_SHARED, m, (struct amounts){.bytes = m->huge, .huge = m->huge});
  }
  unit->processes.read++;
}
