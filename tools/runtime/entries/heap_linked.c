// SPDX-License-Identifier: 0BSD
//
// The way in for the option word "heap" in a linked program. It defines no name of libc's, so the
// program links just as it did, with whatever allocator or sanitizer it has.

#include "../data/data.h"

#include "../plan/options.c" // NOLINT(bugprone-suspicious-include)

// Nothing calls a wrapper before it is bound, and by then all is prepared.
static void prepare_wrappers(bool may_start) {
  (void)may_start;
}

static void bind_wrappers(void) {
#define AS_REBINDING(name) {#name, (void *)next.name, (void *)wrap_##name},
  const struct rebinding mapping_calls[] = {FOR_EACH_MAPPING_CALL(AS_REBINDING)};
  const struct rebinding all_calls[] = {FOR_EACH_MAPPING_CALL(AS_REBINDING)
                                            FOR_EACH_MALLOC_CALL(AS_REBINDING)};
#undef AS_REBINDING
  if (process.malloc_is_glibcs)
    rebind(all_calls, COUNT_OF(all_calls));
  else
    rebind(mapping_calls, COUNT_OF(mapping_calls));
}

// An allocator's constructor has run before ours. mimalloc's maps up to 1 GiB. No thread's stack is
// this large unless it has a guard below it.
OWN_FRAME static void advise_earlier_mappings(void) {
  char line[256];
  struct mapping m;
  struct reader maps;
  uint64_t guard_end = 0;
  open_reader(&maps, "/proc/self/maps");
  while (read_record(&maps, '\n', line, sizeof line) && parse_mapping(line, &m)) {
    if (m.access == (PF_R | PF_W) && !m.inode && !*m.path && m.range.start != guard_end &&
        range_size(m.range) >= 2 * SMALL_HEAP_BYTES && !bytes_recorded(m.range, GRANTED))
      advise_loaded(whole_windows(m.range));
    guard_end = m.access ? 0 : m.range.end;
  }
  close_reader(&maps);
}

__attribute__((visibility("hidden"))) void hugealign_heap_start(const struct options *options) {
  handover *preloaded = (handover *)find_definition(first_object(), HANDOVER_NAME).address;
  if (preloaded) {
    preloaded(options->log, options->force);
    return;
  }
  process.settings = DEFAULT_DATA_SETTINGS;
  process.settings.heap = true;
  process.settings.log = options->log;
  process.settings.force = options->force;
  find_next_calls(first_object());
  start_treating(first_object());
  if (!process.treats_heap)
    return;
  bind_wrappers();
  treat_loaded_objects();
  if (find_definition(first_object(), "mi_malloc").object)
    advise_earlier_mappings();
}

__attribute__((destructor(101))) static void finish(void) {
  log_at_exit();
}
