// SPDX-License-Identifier: 0BSD
//
// From options and an object to huge pages, a log line and the verdict on "require". This is what
// all entries to the stub have in common.

// The strings that make an object's options, in the order in which they apply. Any may be null.
struct option_sources {
  const char *built_in, *argument;
  struct variable variable;
};

enum if_unmet { RETURN_IF_UNMET, EXIT_IF_UNMET };

#define EXIT_REQUIRE_FAILED 125

static struct options options_from_sources(const struct option_sources *sources,
                                           bad_word_handler *on_bad_word) {
  struct options options = DEFAULT_OPTIONS;
  parse_options(&options, sources->built_in, on_bad_word);
  parse_options(&options, sources->argument, on_bad_word);
  parse_options(&options, sources->variable.value, on_bad_word);
  return options;
}

// Sets the options of OBJECT, whose base page is known, and with them its window size.
INTERNAL void configure(struct object *object, const struct option_sources *sources) {
  object->options = options_from_sources(sources, NULL);
  object->variable_lost = sources->variable.lost;
  // "off" is the way out under a filter that kills, so it also cancels the words that report.
  if (object->options.off)
    object->options = (struct options){.off = true};
  object->image.window_size =
      min_u64(thp_size_for(object->image.base_page), page_size_for(object, METHOD_HUGETLB));
}

// For "libs": treats OTHER as the object with the stub, OWN, is treated.
INTERNAL void take_settings_from(const struct object *own, struct object *other) {
  other->options = own->options;
  other->variable_lost = own->variable_lost;
  other->image.window_size = own->image.window_size;
}

static void complain_about_word(const char *word, size_t length) {
  char shown[64];
  copy_string(shown, min_u64(length + 1, sizeof shown), word);
  say(shown, "unknown option, skipped", "");
}

// Writes a line for each unknown word, unless the options that they gave OBJECT say "off".
INTERNAL void complain_about_words(const struct object *object,
                                   const struct option_sources *sources) {
  if (!object->options.off)
    options_from_sources(sources, complain_about_word);
}

// Whether the options of OBJECT ask for a huge heap, and it can have one. If it cannot, the log
// says why, and so does a line of its own when the user has asked by the variable.
INTERNAL bool wants_and_allows_heap(struct object *object, const struct option_sources *sources,
                                    bool is_linked) {
  if (!needs_heap_code(&object->options))
    return false;
  struct options asked = options_from(sources->variable.value);
  object->heap_obstacle = heap_obstacle_in(&object->image, object->is_program, is_linked);
  if (object->heap_obstacle && object->is_program && !object->options.log &&
      !object->options.require && needs_heap_code(&asked))
    say(object->name, "", heap_obstacle_text(object->heap_obstacle));
  return !object->heap_obstacle;
}

// Fills RESULT from the page tables as they are now. Returns whether all eligible code is huge.
OWN_FRAME INTERNAL bool report_on(const struct object *object, struct hugealign_result *result) {
  struct maps smaps;
  touch_windows(object);
  start_maps(&smaps, MAPS_DETAILED);
  bool all_huge = make_report(object, &smaps, result);
  close_maps(&smaps);
  return all_huge;
}

OWN_FRAME static bool conclude(const struct object *object, struct hugealign_result *result,
                               enum if_unmet if_unmet) {
  struct hugealign_result own_result;
  result = result ? result : &own_result;
  bool lacks_heap = object->is_program && object->heap_obstacle;
  bool met = (report_on(object, result) && !lacks_heap) || !object->options.require;
  if (!met && if_unmet == EXIT_IF_UNMET) {
    say(object->name, "require is not met: ", result->message);
    sys_call(SYS_exit_group, EXIT_REQUIRE_FAILED, 0, 0, 0);
  }
  if (object->options.log)
    say(object->name, "", result->message);
  return met;
}

// Treats OBJECT, and logs it if the options say so. RESULT may be null. Returns false if "require"
// is set and not met.
INTERNAL bool run_for(struct object *object, struct hugealign_result *result,
                      enum if_unmet if_unmet) {
  treat(object, &(struct process_facts){0});
  if (!result && !object->options.log && !object->options.require)
    return true;
  return conclude(object, result, if_unmet);
}
