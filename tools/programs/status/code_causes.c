// SPDX-License-Identifier: MIT
//
// Why a window is small. The kernel keeps no record of what the stub was told, so this goes by what
// can be seen now, from the most certain cause to the least, and then admits that it does not know.

#include "lib/base/text.h"
#include "lib/proc/pids.h"
#include "lib/proc/system.h"
#include "status.h"

static const struct {
  const char *name;
  bool could_be_huge;
  const char *message;
} causes[] = {
#define AS_ROW(constant, ...) [constant] = {__VA_ARGS__},
    FOR_EACH_CODE_CAUSE(AS_ROW)};

struct circumstances {
  const struct process *process;
  const char *variable; // HUGEALIGN as the process was started with it
  bool under_run;       // hugealign-run's library is loaded
  bool thp_never, thp_disabled;
  const struct object *program;
};

static struct options options_for(const struct circumstances *c, const struct object *object) {
  struct options options = options_from(object->stub.options);
  if (!object->stub.is_manual || c->under_run)
    parse_options(&options, c->variable, NULL);
  return options;
}

static enum code_cause layout_cause(const struct object *object, const struct window *w,
                                    bool widen) {
  if (w->kind == WINDOW_STRAY)
    return CODE_STRAY;
  if (!object->has_headers)
    return CODE_UNREADABLE;
  if (range_size(image_span(&object->image)) < object->image.window_size)
    return CODE_TINY;
  if (is_eligible(w, widen))
    return NO_CODE_CAUSE;
  if (w->kind == WINDOW_MIXED)
    return CODE_MIXED;
  return w->neighbour ? CODE_BESIDE_DATA : CODE_AT_EDGE;
}

static enum code_cause request_cause(const struct circumstances *c, const struct object *object) {
  struct options options = options_for(c, object);
  if (object->is_staged)
    return NO_CODE_CAUSE;
  if (!object->stub.present && !c->under_run) {
    if (!c->program || !c->program->stub.present)
      return CODE_NO_STUB;
    options = options_for(c, c->program);
    if (!options.libs)
      return CODE_NO_LIBS;
    if (c->program->stub.is_embedded && object->has_moved_headers)
      return CODE_MOVED_HEADERS;
    if (!object->huge_bytes && is_worth_a_huge_page(&object->image) && !options.off &&
        !c->thp_never && !c->thp_disabled)
      return CODE_LOADED_LATE;
  }
  if (!object->stub.present && !is_worth_a_huge_page(&object->image))
    return CODE_NOT_WORTH_IT;
  if (options.off)
    return CODE_OFF;
  if (c->thp_disabled)
    return CODE_THP_DISABLED;
  return c->thp_never && !options.force ? CODE_THP_NEVER : NO_CODE_CAUSE;
}

static enum code_cause mapping_cause(const struct process *process, struct range window) {
  bool any_modified = false;
  size_t first = mapping_from(process, window.start);
  for (size_t i = first;
       i < process->mapping_count && process->mappings[i].range.start < window.end; i++) {
    const struct mapping *m = &process->mappings[i];
    if (m->access & PF_W || !is_same_file(m, &process->mappings[first]))
      return CODE_IN_THE_WAY;
    any_modified |= m->modified && m->backing == BACKING_FILE;
  }
  struct page_counts pages = count_pages(process, window);
  if (pages.known && pages.modified && any_modified)
    return CODE_MODIFIED;
  return pages.known && !pages.present ? CODE_UNUSED : NO_CODE_CAUSE;
}

// Without code of ours in the process, a staged file has only the loader's mapping.
static bool may_copy(const struct circumstances *c, const struct object *object) {
  struct options options = options_for(c, object);
  if (object->is_staged && !object->stub.present && !c->under_run)
    return false;
  return options.method_count != 1 || options.methods[0] != METHOD_FILE;
}

static enum code_cause cause_of(const struct circumstances *c, const struct object *object,
                                const struct window_state *state) {
  if (state->huge == UNKNOWN)
    return CODE_UNTOLD;
  enum code_cause cause = layout_cause(object, &state->window, options_for(c, object).widen);
  if (cause || (cause = request_cause(c, object)) ||
      (cause = mapping_cause(c->process, window_range(&object->image, &state->window))))
    return cause;
  if (state->window.file_faults && !may_copy(c, object))
    return CODE_NEEDS_COPY;
  return object->stub.is_manual && !c->under_run ? CODE_MANUAL : CODE_UNKNOWN;
}

static struct circumstances circumstances_of(const struct inspection *inspection) {
  int pid = inspection->process.pid;
  struct thp_setting enabled = thp_enabled();
  return (struct circumstances){
      .process = &inspection->process,
      .variable = variable_of(pid, "HUGEALIGN"),
      .under_run = find_object(inspection, "libhugealign-run.so"),
      .thp_never = says_never(&enabled),
      .thp_disabled = *enabled.word && has_disabled_thp(pid),
      .program = program_of(inspection),
  };
}

void heed_hot_ranges(struct inspection *inspection) {
  struct circumstances c = circumstances_of(inspection);
  for (size_t i = 0; i < inspection->object_count; i++)
    if (options_for(&c, &inspection->objects[i]).hot)
      inspection->objects[i].image.only = inspection->objects[i].stub.hot;
}

static uint64_t missing_bytes_of(const struct object *object) {
  uint64_t could_be_huge = 0, huge = object->huge_bytes;
  for (size_t i = 0; i < object->window_count; i++) {
    const struct window_state *state = &object->windows[i];
    could_be_huge +=
        causes[state->cause].could_be_huge ? counted_bytes(&state->window) : state->huge_bytes;
  }
  return could_be_huge - min_u64(could_be_huge, huge);
}

void explain_small_windows(struct inspection *inspection) {
  struct circumstances c = circumstances_of(inspection);
  for (size_t i = 0; i < inspection->object_count; i++) {
    struct object *object = &inspection->objects[i];
    for (size_t j = 0; j < object->window_count; j++)
      if (object->windows[j].huge != YES)
        object->windows[j].cause = cause_of(&c, object, &object->windows[j]);
    enum code_cause obstacle = request_cause(&c, object);
    object->is_asked_for = !obstacle || causes[obstacle].could_be_huge;
    object->missing_bytes = object->is_asked_for ? missing_bytes_of(object) : 0;
  }
}

const char *code_cause_name(enum code_cause cause) {
  return causes[cause].name;
}

const char *reason_text(const struct object *object, const struct window_state *state) {
  bool by_layout = state->cause == CODE_MIXED || state->cause == CODE_BESIDE_DATA ||
                   state->cause == CODE_AT_EDGE;
  bool unaligned = by_layout && object->image.bias % object->image.window_size;
  return joined(causes[state->cause].message, "; ",
                unaligned ? "the load address is not aligned" : "");
}
