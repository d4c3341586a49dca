// SPDX-License-Identifier: 0BSD
//
// The stub's main loop. No one method works on every kernel, and one may work for only some windows
// of a file. So each method, in the order of the options, gets a turn at the windows that are still
// small. A method that fails leaves its window as it found it.

#include <time.h>

// A collapse can stall in compaction, so the clock is read again after this many windows.
#define RUN_LENGTH 8

// One method's pass over the windows.
struct turn {
  enum method method;
  bool is_first;
  unsigned windows_seen;
  uint64_t started_ns; // of the first turn
};

static bool is_over_budget(const struct options *options, const struct turn *turn) {
  bool starts_a_later_run =
      turn->windows_seen % RUN_LENGTH == 0 && (turn->windows_seen || !turn->is_first);
  return starts_a_later_run && options->budget_ms && !options->require &&
         (sys_clock_ns(CLOCK_MONOTONIC) - turn->started_ns) / 1000000 >= options->budget_ms;
}

// Each method puts the current window on a huge page, or leaves it as it was.
static struct outcome apply_method(struct treatment *t, enum method method) {
  switch (method) {
    // The brackets make a missing function an error, and not a warning.
#define AS_CASE(constant, word, ...)                                                               \
  case constant:                                                                                   \
    return (apply_##word)(t);
    FOR_EACH_METHOD(AS_CASE)
#undef AS_CASE
  }
  __builtin_unreachable();
}

static void remember_huge(struct treatment *t, struct range range) {
  t->known_huge.start = range.start == t->known_huge.end ? t->known_huge.start : range.start;
  t->known_huge.end = range.end;
}

static struct outcome treat_window(struct treatment *t, const struct turn *turn) {
  struct method_traits traits = traits_of(turn->method);
  if (range_covers(t->known_huge, current_window(t)) ||
      (!turn->is_first && is_huge(t, t->window.start)))
    return SUCCESS;
  if (traits.copies && t->object->variable_lost)
    return failure(CAUSE_VARIABLE_LOST);
  if (traits.needs_thp && administrator_forbids_thp(t))
    return failure(CAUSE_DISABLED);
  if (is_over_budget(&t->object->options, turn))
    return failure(CAUSE_BUDGET);

  if (turn->method == METHOD_FILE) {
    struct range run = collapse_run(t, RUN_LENGTH - turn->windows_seen % RUN_LENGTH);
    if (range_size(run)) {
      remember_huge(t, run);
      return SUCCESS;
    }
  }
  if (traits.needs_thp && parent_forbids_thp(t))
    return failure(CAUSE_DISABLED);
  struct outcome outcome = apply_method(t, turn->method);
  if (!failed(outcome)) {
    remember_huge(t, current_window(t));
    t->copied_bytes += traits.copies ? t->window.code_bytes : 0;
  }
  return outcome;
}

static struct first_failure take_turn(struct treatment *t, struct turn turn) {
  struct first_failure first = {SUCCESS, 0};
  t->image.window_size = page_size_for(t->object, turn.method);
  for (t->window = (struct window){0}; next_window(&t->image, &t->window);) {
    if (!is_eligible(&t->window, t->object->options.widen))
      continue;
    struct outcome outcome = treat_window(t, &turn);
    turn.windows_seen++;
    if (failed(outcome) && !failed(first.outcome))
      first = (struct first_failure){outcome, t->window.start};
    if (reach_of(outcome.cause) == ALL_WINDOWS)
      break;
  }
  if (turn.method == METHOD_FILE)
    rejoin_code_mapping(t);
  return turn.windows_seen ? first : (struct first_failure){failure(CAUSE_NO_WINDOW), 0};
}

static void close_lazy_file(const struct lazy_file *file) {
  if (file->tried)
    sys_close(file->descriptor.fd);
}

// Tries the methods of OBJECT's options on its image, and records in it what came of that.
OWN_FRAME static void treat(struct object *object, struct process_facts *process) {
  if (object->options.off)
    return;
  uint64_t started_ns = sys_clock_ns(CLOCK_MONOTONIC);
  struct treatment t = {.object = object, .process = process, .image = object->image};
  bridge_gap_before_code(&t);
  for (unsigned i = 0; i < object->options.method_count && !object->complete; i++) {
    enum method method = object->options.methods[i];
    object->failures[method] = take_turn(&t, (struct turn){method, i == 0, 0, started_ns});
    // Larger hugetlb pages may leave room for the next method at both ends.
    object->complete = !failed(object->failures[method].outcome) &&
                       t.image.window_size <= thp_size_for(t.image.base_page);
  }
  keep_an_executable_page_of_the_file(&t);
  close_lazy_file(&t.pagemap);
  close_lazy_file(&t.source_file);
  close_lazy_file(&t.memfd);
  object->elapsed_ns = sys_clock_ns(CLOCK_MONOTONIC) - started_ns;
}
