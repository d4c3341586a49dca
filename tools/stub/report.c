// SPDX-License-Identifier: 0BSD
//
// What was achieved, by smaps and not by what the methods believe.

#include "report.h"

#include "pages.h"
#include "text.h"

// In the order of enum cause. The manual and hugealign-doctor say more.
static const char cause_texts[] = "\0"
                                  "file layout unfit\0"
                                  "modified page\0"
                                  "other mapping\0"
                                  "not on this filesystem\0"
                                  "cannot open\0"
                                  "no /proc\0"
                                  "THP disabled\0"
                                  "budget spent\0"
                                  "no eligible window\0"
                                  "no huge page\0"
                                  "cannot map";

static const char *cause_text(long failure) {
  const char *text = cause_texts;
  for (uint64_t index = (uint64_t)-failure / CAUSE_UNIT; index; text++)
    index -= !*text;
  return text;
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

static bool measure(const struct image *image, uint64_t *by_method) {
  struct maps maps;
  open_maps(&maps, range_at(0, 0), true);
  for (struct window w = {0}; next_window(image, &w);) {
    // fork leaves the page tables of file mappings to be filled on demand.
    if (is_eligible(&w, true))
      touch(image, w.start);
    maps.within.end = w.start + image->window_size;
  }
  while (next_mapping(&maps))
    if (maps.current.huge)
      by_method[maps.current.method] += huge_code_in(image, &maps.current);
  return close_maps(&maps);
}

static void describe_setback(struct text *text, const struct task *task, enum method method) {
  const struct setback *setback = &task->setbacks[method];
  append(text, "; %s: %s", method_name(method), cause_text(setback->failure));
  if (setback->window)
    append(text, " at 0x%x", setback->window);
  if (error_of(setback->failure))
    append(text, " (errno %u)", error_of(setback->failure));
  if (method == METHOD_HUGETLB) {
    struct image image = task->image;
    uint64_t size = image.window_size = page_size_for(task, method);
    struct coverage plan = plan_coverage(&image, has_option(task, OPTION_WIDEN));
    append(text, ", needs %u x %u KiB",
           plan.eligible_windows ? plan.eligible_windows : (plan.code_bytes + size - 1) / size,
           size >> 10);
  }
}

bool make_report(const struct task *task, struct hugealign_result *result) {
  struct coverage plan = plan_coverage(&task->image, has_option(task, OPTION_WIDEN));
  uint64_t huge[METHOD_COUNT] = {0};
  *result = (struct hugealign_result){0};
  result->verified = measure(&task->image, huge);
  result->page_size = task->image.window_size;
  result->code_bytes = plan.code_bytes;
  result->eligible_bytes = plan.eligible_bytes;
  result->file_bytes = huge[METHOD_FILE];
  result->copy_bytes = huge[METHOD_COPY];
  result->hugetlb_bytes = huge[METHOD_HUGETLB];
  result->huge_bytes = result->file_bytes + result->copy_bytes + result->hugetlb_bytes;
  result->elapsed_ns = task->elapsed_ns;

  struct text text = TEXT_IN(result->message);
  append(&text, result->verified ? "%t%%" : "unverified share",
         result->huge_bytes * 1000 / max_u64(plan.code_bytes, 1));
  append(&text, " of %u KiB on huge pages", plan.code_bytes >> 10);
  for (int method = 0; method < METHOD_COUNT; method++)
    if (huge[method])
      append(&text, " [%s]", method_name(method));
  append(&text, " in %t ms", task->elapsed_ns / 100000);
  for (int method = 0; method < METHOD_COUNT; method++)
    if (task->setbacks[method].failure)
      describe_setback(&text, task, method);
  uint64_t blocked = plan.by_kind[WINDOW_BLOCKED], left_out = plan.code_bytes - plan.eligible_bytes;
  if (left_out)
    append(&text, "; %u KiB blocked, %u KiB mixed", blocked >> 10, (left_out - blocked) >> 10);

  return result->verified ? plan.eligible_bytes && result->huge_bytes >= plan.eligible_bytes
                          : task->complete;
}
