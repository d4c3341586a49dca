// SPDX-License-Identifier: MIT
//
// Which windows are huge. smaps counts huge pages for each mapping but does not say where they are.
// PAGEMAP_SCAN does. Without it, a window that is not wholly present is small, and the count often
// settles the rest. Where it does not, the windows stay unknown and only the count is credited.

#include "inspection.h"
#include "lib/base/memory.h"
#include "lib/base/scope.h"

static uint64_t code_within(const struct image *image, struct range range) {
  uint64_t bytes = 0;
  for (size_t i = 0; i < image->phdr_count; i++)
    if (is_code(&image->phdrs[i]))
      bytes +=
          overlap(range_at(image->bias + image->phdrs[i].p_vaddr, image->phdrs[i].p_filesz), range);
  return bytes;
}

static void credit(struct object *object, struct window_state *state, const struct mapping *m) {
  uint64_t bytes = code_within(&object->image,
                               intersect(m->range, window_range(&object->image, &state->window)));
  bytes = min_u64(bytes, counted_bytes(&state->window));
  state->huge_bytes += bytes;
  state->huge = state->huge_bytes == state->window.code_bytes ? YES : NO;
  state->method = method_credited_for(m->backing);
  object->by_method[method_credited_for(m->backing)] += bytes;
}

static enum answer look_at(const struct process *process, struct range window) {
  enum answer answer = scan_for_huge(process, window);
  if (answer != UNKNOWN)
    return answer;
  struct page_counts pages = count_pages(process, window);
  return pages.known && pages.present < pages.total ? NO : UNKNOWN;
}

static void measure_mapping(const struct process *process, struct object *object,
                            const struct mapping *m) {
  uint64_t size = object->image.window_size;
  uint64_t unknown = 0, unknown_code = 0;
  for (size_t i = 0; i < object->window_count; i++) {
    struct window_state *state = &object->windows[i];
    struct range window = window_range(&object->image, &state->window);
    if (m->huge >= range_size(m->range) && overlap(m->range, window)) {
      credit(object, state, m);
    } else if (range_covers(m->range, window)) {
      state->huge = look_at(process, window);
      if (state->huge == YES)
        credit(object, state, m);
      unknown += state->huge == UNKNOWN;
      unknown_code += state->huge == UNKNOWN ? counted_bytes(&state->window) : 0;
    }
  }
  if (unknown * size > m->huge) {
    object->by_method[method_credited_for(m->backing)] +=
        unknown_code - min_u64(unknown_code, unknown * size - m->huge);
    return;
  }
  for (size_t i = 0; i < object->window_count; i++)
    if (object->windows[i].huge == UNKNOWN && range_has(m->range, object->windows[i].window.start))
      credit(object, &object->windows[i], m);
}

// After fork, and in a staged program, a window is mapped only once it runs. Such windows would
// make a worker's coverage rise and fall with its age. They are set apart where huge pages were
// asked for, and every window that could be huge and is in use is.
static uint64_t untouched_bytes_of(const struct process *process, const struct object *object) {
  if (!object->huge_bytes && !object->is_staged && !object->stub.present)
    return 0;
  uint64_t bytes = 0;
  for (const struct window_state *s = object->windows; s < object->windows + object->window_count;
       s++) {
    if (s->huge != NO || !is_eligible(&s->window, options_from(object->stub.options).widen))
      continue;
    struct page_counts pages = count_pages(process, window_range(&object->image, &s->window));
    if (!pages.known || pages.present || s->window.file_faults)
      return 0;
    bytes += s->window.code_bytes;
  }
  return bytes;
}

void measure_object(const struct process *process, struct object *object) {
  for (struct window w = {0}; next_window(&object->image, &w);) {
    APPEND(object->windows, object->window_count, (struct window_state){.window = w, .huge = NO});
    object->code_bytes += w.code_bytes;
    object->counted_bytes += counted_bytes(&w);
  }
  if (object->window_count)
    scoped(object->windows);
  struct range span = image_span(&object->image);
  for (size_t i = mapping_from(process, span.start);
       i < process->mapping_count && process->mappings[i].range.start < span.end; i++)
    if (process->mappings[i].huge && process->mappings[i].access & PF_X)
      measure_mapping(process, object, &process->mappings[i]);
  for (int method = 0; method < METHOD_COUNT; method++)
    object->huge_bytes += object->by_method[method];
  object->untouched_bytes = untouched_bytes_of(process, object);
}
