// SPDX-License-Identifier: MIT
//
// Why a window is small. The kernel keeps no record of what the stub was told, so this goes by what
// can be seen now, from the most certain cause to the least, and then admits that it does not know.

#include "lib/base/text.h"
#include "lib/cli/arguments.h"
#include "lib/proc/system.h"
#include "status.h"

#include <string.h>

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

static const char *company_in(const struct window *w) {
  if (w->kind == WINDOW_MIXED)
    return "read-only data, and widen is off";
  return w->neighbour ? "writable data" : "memory outside the file";
}

static const char *layout_reason(const struct object *object, const struct window *w, bool widen) {
  const struct image *image = &object->image;
  if (w->kind == WINDOW_STRAY)
    return "too little code to count";
  if (!object->has_headers)
    return "unknown: the file cannot be read";
  if (range_size(image_span(image)) < image->window_size)
    return "smaller than a huge page";
  if (is_eligible(w, widen))
    return NULL;
  return format("shared with %s%s", company_in(w),
                image->bias % image->window_size ? "; the load address is not aligned" : "");
}

static const char *request_reason(const struct circumstances *c, const struct object *object,
                                  struct options options) {
  if (object->is_staged)
    return NULL;
  if (!object->stub.present && !c->under_run) {
    if (!c->program || !c->program->stub.present)
      return "nothing asked for it: the file has no stub";
    options = options_for(c, c->program);
    if (!options.libs)
      return "the library has no stub, and the program's options do not say libs";
    if (c->program->stub.is_embedded && object->has_moved_headers)
      return "libs skips it: an embedded stub cannot find program headers that were moved. Patch "
             "the library itself";
    if (!object->huge_bytes && is_worth_a_huge_page(&object->image) && !options.off &&
        !c->thp_never && !c->thp_disabled)
      return "libs covers only what is loaded when the stub runs: this library came later, or "
             "no method worked for it. HUGEALIGN=log tells which";
  }
  if (!object->stub.present && !is_worth_a_huge_page(&object->image))
    return "too little code to be worth a huge page";
  if (options.off)
    return "the options say off";
  if (c->thp_disabled)
    return "transparent huge pages are disabled for this process";
  if (c->thp_never && !options.force)
    return "transparent huge pages are set to never";
  return NULL;
}

static const char *mapping_reason(const struct circumstances *c, struct range window) {
  const struct process *process = c->process;
  bool any_modified = false;
  size_t first = mapping_from(process, window.start);
  for (size_t i = first;
       i < process->mapping_count && process->mappings[i].range.start < window.end; i++) {
    const struct mapping *m = &process->mappings[i];
    if (m->access & PF_W || !is_same_file(m, &process->mappings[first]))
      return "another mapping is in the way";
    any_modified |= m->modified && m->backing == BACKING_FILE;
  }
  struct page_counts pages = count_pages(process, window);
  if (pages.known && pages.modified && any_modified)
    return "a page is modified (breakpoint, uprobe or text relocation)";
  if (pages.known && !pages.present)
    return "not used yet: no page of it is mapped";
  return NULL;
}

static const char *reason_for(const struct circumstances *c, const struct object *object,
                              const struct window_state *state) {
  if (state->huge == UNKNOWN)
    return "some of these are huge, but this kernel does not tell which";
  struct options options = options_for(c, object);
  const char *reason = layout_reason(object, &state->window, options.widen);
  if (reason || (reason = request_reason(c, object, options)) ||
      (reason = mapping_reason(c, window_range(&object->image, &state->window))))
    return reason;
  if (state->window.file_faults && options.method_count == 1 && options.methods[0] == METHOD_FILE)
    return "the file's layout allows only a copy, and the options say file";
  if (object->stub.is_manual && !c->under_run)
    return "the stub has the manual form, so the program decides whether and how to call it";
  return "unknown from outside: start it with HUGEALIGN=log, or ask hugealign-doctor";
}

static struct circumstances circumstances_of(const struct survey *survey) {
  int pid = survey->process.pid;
  struct thp_setting enabled = thp_enabled();
  struct circumstances c = {
      .process = &survey->process,
      .variable = line_value(read_text(format("/proc/%d/environ", pid)), "HUGEALIGN="),
      .thp_never = says_never(&enabled),
      .thp_disabled =
          *enabled.word &&
          !number_in(line_value(read_text(format("/proc/%d/status", pid)), "THP_enabled:"), 1),
  };
  for (size_t i = 0; i < survey->object_count; i++) {
    c.under_run |= object_matches(&survey->objects[i], "libhugealign-run.so");
    c.program = survey->objects[i].is_program ? &survey->objects[i] : c.program;
  }
  return c;
}

void heed_hot_ranges(struct survey *survey) {
  struct circumstances c = circumstances_of(survey);
  for (struct object *o = survey->objects; o < survey->objects + survey->object_count; o++)
    if (options_for(&c, o).hot)
      o->image.only = o->stub.hot;
}

void explain_small_windows(struct survey *survey) {
  struct circumstances c = circumstances_of(survey);
  for (size_t i = 0; i < survey->object_count; i++) {
    struct object *object = &survey->objects[i];
    for (size_t j = 0; j < object->window_count; j++)
      if (object->windows[j].huge != YES)
        object->windows[j].reason = reason_for(&c, object, &object->windows[j]);
  }
}
