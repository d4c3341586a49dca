// SPDX-License-Identifier: 0BSD
//
// The way in for the option words "heap", "shared" and "pack" in a linked program. It defines no
// name of libc's, so the program links just as it did, with whatever allocator or sanitizer it has.
// hugealign-order knows its functions by the start of this file's name.

#include "../data/data.h"

#include "../plan/note.c"    // NOLINT(bugprone-suspicious-include)
#include "../plan/options.c" // NOLINT(bugprone-suspicious-include)
#include "linked.h"

// By this a gate knows that this member of libhugealign.a is there.
IN_NOTE_SECTION static const struct marker_note heap_note = MARKER_NOTE(HEAP_NOTE_OWNER);

// Nothing calls a wrapper before it is bound, and by then all is prepared.
static void prepare_wrappers(bool may_start) {
  (void)may_start;
}

// A later call can add words, but takes none away.
HIDDEN void hugealign_heap_start(const struct options *options) {
  char words[128];
  struct text text = TEXT_IN(words);
#define APPEND_IF_SET(word) append(&text, options->word ? #word "," : "");
  FOR_EACH_DATA_SWITCH(APPEND_IF_SET)
#undef APPEND_IF_SET
  append(&text, "budget=%u,", options->budget_ms);
  if (options->has_spare)
    append(&text, "spare=%u", options->spare);
  handover *preloaded = (handover *)find_definition(first_object(), HANDOVER_NAME).address;
  if (preloaded) {
    preloaded(words);
    return;
  }
  if (!process.base_page) {
    process.settings = DEFAULT_DATA_SETTINGS;
    find_next_calls(first_object());
    bind_wrappers(true);
  }
  parse_data_settings(&process.settings, words);
  start_wrappers(first_object());
  finish_start();
}

__attribute__((destructor(101))) static void finish(void) {
  log_at_exit();
}
