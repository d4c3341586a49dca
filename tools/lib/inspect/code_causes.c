// SPDX-License-Identifier: MIT
//
// Why a window is small. The kernel keeps no record of what the stub was told, so this goes by what
// can be seen now, from the most certain cause to the least, and then admits that it does not know.

#include "inspection.h"
#include "lib/base/text.h"
#include "lib/proc/pids.h"
#include "lib/proc/system.h"

// As the file and the options stand.
static bool could_be_huge(enum cause_kind cause) {
  return cause == CAUSE_THP_DISABLED || cause == CAUSE_THP_NEVER || cause == CAUSE_MODIFIED ||
         cause == CAUSE_UNTOLD || cause == CAUSE_UNKNOWN;
}

struct circumstances {
  const struct process *process;
  const char *variable; // HUGEALIGN as the process was started with it
  bool under_run;       // hugealign-run's library is loaded
  bool thp_never, thp_disabled;
  const struct object *program;
};

static struct options options_for(const struct circumstances *c, const struct object *object) {
  bool heeds_variable = !object->stub.is_manual || c->under_run;
  return options_of(&object->stub, c->under_run, heeds_variable ? c->variable : NULL);
}

static enum cause_kind layout_cause(const struct object *object, const struct window *w,
                                    bool widen) {
  if (w->kind == WINDOW_STRAY)
    return CAUSE_STRAY;
  if (!object->has_headers)
    return CAUSE_UNREADABLE;
  if (range_size(image_span(&object->image)) < object->image.window_size)
    return CAUSE_TINY;
  if (is_eligible(w, widen))
    return CAUSE_NONE;
  if (w->kind == WINDOW_MIXED)
    return CAUSE_MIXED;
  return w->neighbour ? CAUSE_BESIDE_DATA : CAUSE_AT_EDGE;
}

static enum cause_kind request_cause(const struct circumstances *c, const struct object *object) {
  struct options options = options_for(c, object);
  if (object->is_staged)
    return CAUSE_NONE;
  if (!object->stub.present && !c->under_run) {
    if (!c->program || !c->program->stub.present)
      return CAUSE_NO_STUB;
    options = options_for(c, c->program);
    if (!options.libs)
      return CAUSE_NO_LIBS;
    if (c->program->stub.is_embedded && object->has_moved_headers)
      return CAUSE_MOVED_HEADERS;
    if (!object->huge_bytes && is_worth_a_huge_page(&object->image) && !options.off &&
        !c->thp_never && !c->thp_disabled)
      return CAUSE_LOADED_LATE;
  }
  if (!object->stub.present && !is_worth_a_huge_page(&object->image))
    return CAUSE_NOT_WORTH_IT;
  if (options.off)
    return CAUSE_OFF;
  if (c->thp_disabled)
    return CAUSE_THP_DISABLED;
  return c->thp_never && !options.force ? CAUSE_THP_NEVER : CAUSE_NONE;
}

static enum cause_kind mapping_cause(const struct process *process, struct range window) {
  bool any_modified = false;
  size_t first = mapping_from(process, window.start);
  for (size_t i = first;
       i < process->mapping_count && process->mappings[i].range.start < window.end; i++) {
    const struct mapping *m = &process->mappings[i];
    if (m->access & PF_W || !is_same_file(m, &process->mappings[first]))
      return CAUSE_IN_THE_WAY;
    any_modified |= m->modified && m->backing == BACKING_FILE;
  }
  struct page_counts pages = count_pages(process, window);
  if (pages.known && pages.modified && any_modified)
    return CAUSE_MODIFIED;
  return pages.known && !pages.present ? CAUSE_UNUSED : CAUSE_NONE;
}

// Without code of ours in the process, a staged file has only the loader's mapping.
static bool may_copy(const struct circumstances *c, const struct object *object) {
  struct options options = options_for(c, object);
  if (object->is_staged && !object->stub.present && !c->under_run)
    return false;
  return options.method_count != 1 || options.methods[0] != METHOD_FILE;
}

static enum cause_kind why_small(const struct circumstances *c, const struct object *object,
                                 const struct window_state *state) {
  if (state->huge == UNKNOWN)
    return CAUSE_UNTOLD;
  enum cause_kind cause = layout_cause(object, &state->window, options_for(c, object).widen);
  if (cause || (cause = request_cause(c, object)) ||
      (cause = mapping_cause(c->process, window_range(&object->image, &state->window))))
    return cause;
  if (state->window.file_faults && !may_copy(c, object))
    return CAUSE_BEYOND_FILE;
  return object->stub.is_manual && !c->under_run ? CAUSE_MANUAL : CAUSE_UNKNOWN;
}

static uint64_t missing_bytes_of(const struct object *object) {
  uint64_t possible = 0, huge = object->huge_bytes;
  for (size_t i = 0; i < object->window_count; i++) {
    const struct window_state *state = &object->windows[i];
    possible += could_be_huge(state->cause) ? counted_bytes(&state->window) : state->huge_bytes;
  }
  return possible - min_u64(possible, huge);
}

void examine_code(struct inspection *inspection) {
  int pid = inspection->process.pid;
  struct thp_setting enabled = thp_enabled();
  struct circumstances c = {
      .process = &inspection->process,
      .variable = variable_of(pid, "HUGEALIGN"),
      .under_run = find_object(inspection, "libhugealign-run.so"),
      .thp_never = says_never(&enabled),
      .thp_disabled = *enabled.word && has_disabled_thp(pid),
      .program = program_of(inspection),
  };
  for (size_t i = 0; i < inspection->object_count; i++) {
    struct object *object = &inspection->objects[i];
    if (options_for(&c, object).hot)
      object->image.only = object->stub.hot;
    measure_object(c.process, object);
    for (size_t j = 0; j < object->window_count; j++)
      if (object->windows[j].huge != YES)
        object->windows[j].cause = why_small(&c, object, &object->windows[j]);
    enum cause_kind obstacle = request_cause(&c, object);
    object->is_asked_for = !obstacle || could_be_huge(obstacle);
    object->missing_bytes = object->is_asked_for ? missing_bytes_of(object) : 0;
  }
}

struct cause explain_window(const struct object *object, const struct window_state *state) {
  static const struct cause_details details[CAUSE_COUNT] = {
      [CAUSE_UNREADABLE] = {.detail = "unknown: the file cannot be read"},
      [CAUSE_UNUSED] = {.detail = "no page of it is mapped"},
      [CAUSE_BEYOND_FILE] = {.detail = "a part of this file", .advice = "allow the method copy"},
      [CAUSE_UNKNOWN] = {.detail = "unknown from outside",
                         .advice = "start it with HUGEALIGN=log, or ask hugealign-doctor"},
  };
  struct cause cause = make_cause(state->cause, details[state->cause]);
  bool by_layout =
      cause.kind == CAUSE_MIXED || cause.kind == CAUSE_BESIDE_DATA || cause.kind == CAUSE_AT_EDGE;
  if (by_layout && object->image.bias % object->image.window_size)
    cause.message = format("%s; the load address is not aligned", cause.message);
  return cause;
}
