// SPDX-License-Identifier: 0BSD
//
// What was achieved. The figures come from smaps, and not from what the methods believe: the
// kernel can split a huge page at any time, and an earlier process may have left huge pages that
// no method of ours asked for.

// fork leaves the page tables of file mappings to be filled on demand, so until a window is used,
// smaps does not show it. Call this before the walk that make_report() uses gets to the object.
static void touch_windows(const struct object *object) {
  for (struct window w = {0}; next_window(&object->image, &w);)
    if (is_eligible(&w, true))
      touch(w.start);
}

// smaps gives a sum for each mapping. Any window that it lacks is taken to be full of code.
static uint64_t huge_code_in(const struct image *image, const struct mapping *m) {
  uint64_t other = 0, code = 0;
  for (struct window w = {0}; next_window(image, &w);) {
    if (range_covers(m->range, window_range(image, &w))) {
      code += counted_bytes(&w);
      other += image->window_size - counted_bytes(&w);
    }
  }
  return min_u64(code, m->huge - min_u64(m->huge, other));
}

static bool measure(const struct image *image, struct maps *smaps, uint64_t *by_method) {
  struct range windows = {0, 0};
  for (struct window w = {0}; next_window(image, &w);)
    windows = range_around(windows, window_range(image, &w));
  for (seek_maps(smaps, intersect(windows, image_span(image))); next_mapping(smaps);)
    if (smaps->current.huge)
      by_method[method_credited_for(smaps->current.backing)] +=
          huge_code_in(image, &smaps->current);
  return !maps_failed(smaps);
}

static void describe_failure(struct text *text, const struct object *object, enum method method) {
  const struct first_failure *first = &object->failures[method];
  append(text, "; %s: %s", method_name(method), cause_text(first->outcome.cause));
  if (first->window)
    append(text, " at 0x%x", first->window);
  if (first->outcome.error)
    append(text, " (errno %u)", (uint64_t)first->outcome.error);
  if (method == METHOD_HUGETLB) {
    struct image image = object->image;
    image.window_size = page_size_for(object, method);
    append(text, ", needs %u x %u KiB", pages_needed(&image, object->options.widen),
           image.window_size >> 10);
  }
}

static void write_message(const struct object *object, const struct coverage *plan,
                          const uint64_t *by_method, struct hugealign_result *result) {
  struct text text = TEXT_IN(result->message);
  if (result->verified)
    append(&text, "%t%%", result->huge_bytes * 1000 / max_u64(plan->code_bytes, 1));
  else
    append(&text, "unverified share");
  append(&text, " of %u KiB on huge pages", plan->code_bytes >> 10);
  for (int method = 0; method < METHOD_COUNT; method++)
    if (by_method[method])
      append(&text, " [%s]", method_name(method));
  append(&text, " in %t ms", object->elapsed_ns / 100000);
  for (int method = 0; method < METHOD_COUNT; method++)
    if (failed(object->failures[method].outcome))
      describe_failure(&text, object, method);
  uint64_t left_out = plan->code_bytes - plan->eligible_bytes;
  uint64_t blocked = plan->by_kind[WINDOW_BLOCKED];
  if (left_out)
    append(&text, "; %u KiB blocked, %u KiB mixed", blocked >> 10, (left_out - blocked) >> 10);
  if (object->heap_obstacle)
    append(&text, "; %s", heap_obstacle_text(object->heap_obstacle));
}

// Fills RESULT from SMAPS, a detailed walk. Returns whether all eligible code is huge.
static bool make_report(const struct object *object, struct maps *smaps,
                        struct hugealign_result *result) {
  struct coverage plan = plan_coverage(&object->image, object->options.widen);
  uint64_t by_method[METHOD_COUNT] = {0};
  *result = (struct hugealign_result){0};
  result->verified = measure(&object->image, smaps, by_method);
  result->page_size = object->image.window_size;
  result->code_bytes = plan.code_bytes;
  result->eligible_bytes = plan.eligible_bytes;
  result->elapsed_ns = object->elapsed_ns;
#define CREDIT(constant, word, ...)                                                                \
  result->huge_bytes += result->word##_bytes = by_method[constant];
  FOR_EACH_METHOD(CREDIT)
#undef CREDIT
  write_message(object, &plan, by_method, result);

  if (!result->verified)
    return object->complete;
  return plan.eligible_bytes && result->huge_bytes >= plan.eligible_bytes;
}
