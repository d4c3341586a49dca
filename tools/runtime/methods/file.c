// SPDX-License-Identifier: 0BSD
//
// The file method: huge pages in the page cache, shared by every process that runs the file.
// Kernels offer two routes, and no version number tells which. MADV_COLLAPSE works on tmpfs, and
// on other filesystems if the kernel was built for it. A fault in a mapping marked MADV_HUGEPAGE
// reads a whole huge page if the filesystem has large folios and none of the range is cached.
//
// Both need one executable mapping of the file over the whole window. Where the loader's mapping
// can serve, it stays. Otherwise a new one is made huge elsewhere, and swapped in.

static void count_as_huge(struct treatment *t, struct range range) {
  t->file.extent = range_around(t->file.extent, range);
}

// The file method's way for nearly every start on a recent kernel: one call for the current window
// and the code windows right behind it, LIMIT at most. Returns what is huge then, if anything.
static struct range collapse_run(struct treatment *t, unsigned limit) {
  struct window w = t->window;
  struct range run = range_at(w.start, 0);
  do {
    if (w.start != run.end || w.kind != WINDOW_CODE || w.file_faults || t->file.collapse_failed)
      break;
    run.end += t->image.window_size;
  } while (--limit && next_window(&t->image, &w));
  if (range_size(run) && sys_madvise(run, LINUX_MADV_COLLAPSE) != 0) {
    t->file.collapse_failed = true;
    run.end = run.start;
  }
  count_as_huge(t, run);
  return run;
}

// Dirty pages can be neither collapsed nor evicted, and a file that was just linked has them.
static bool flush_once(struct treatment *t) {
  if (t->file.flushed || open_source(t).error)
    return false;
  t->file.flushed = true;
  return !sys_call(SYS_fdatasync, open_source(t).fd, 0, 0, 0).error;
}

// Linux 6.1 collapses only what is mapped.
static int collapse_with_help(struct treatment *t, struct range window) {
  int error = collapse(window);
  if (!error || !is_collapsible(window.start))
    return error;
  sys_madvise(window, LINUX_MADV_POPULATE_READ);
  do
    error = collapse(window);
  while ((error == EINVAL || error == EAGAIN) && flush_once(t));
  return error;
}

// All at once, since advice for one window would split the mapping.
static void advise_all_code(struct treatment *t) {
  for (size_t i = 0; i < t->image.phdr_count && !t->file.advised; i++) {
    struct range pages = pages_within(&t->image, &t->image.phdrs[i], ANYWHERE);
    if (!is_code(&t->image.phdrs[i]) || range_size(pages) < t->image.window_size)
      continue;
    sys_madvise(overlap(pages, t->file.extent) ? range_around(pages, t->file.extent) : pages,
                MADV_HUGEPAGE);
  }
  t->file.advised = true;
}

// Tries both routes on WINDOW, which is the current window or a twin of it.
static struct outcome make_huge(struct treatment *t, struct range window) {
  int error = collapse_with_help(t, window);
  if (!error)
    return SUCCESS;
  advise_all_code(t);
  if (window.start != t->window.start)
    sys_madvise(window, MADV_HUGEPAGE);
  return is_huge(t, window.start) ? SUCCESS : blame(CAUSE_NOT_FROM_FILE, error);
}

static struct twin map_huge_twin(struct treatment *t) {
  struct twin twin =
      map_like(t, current_window(t), t->survey.code_prot, open_source(t).fd, t->window.offset);
  return failed(twin.outcome) ? twin : keep_if(make_huge(t, twin.range), twin);
}

// Even for a code window a new mapping is needed: the old one's page table keeps a huge page out.
static struct twin build_from_file(struct treatment *t) {
  if (open_source(t).error)
    return no_twin(blame(CAUSE_UNOPENABLE, open_source(t).error));
  struct twin twin = map_huge_twin(t);
  if (twin.outcome.cause == CAUSE_NOT_FROM_FILE && refault_may_help(t)) {
    flush_once(t);
    if (evict_window(t)) {
      twin = map_huge_twin(t);
      // An eviction that did not help will not help the next window either.
      t->file.refault_helps = failed(twin.outcome) ? NO : YES;
    }
  }
  t->file.remapped |= !failed(twin.outcome);
  return twin;
}

static int make_window_executable(void *argument) {
  const struct treatment *t = argument;
  return sys_mprotect(current_window(t), t->survey.code_prot);
}

static int restore_protection(void *argument) {
  const struct treatment *t = argument;
  for (unsigned i = 0; i < t->survey.count; i++) {
    const struct region *region = &t->survey.regions[i];
    struct range piece = intersect(region->range, current_window(t));
    if (range_size(piece) && !(region->access & PF_X))
      sys_mprotect(piece, region->access & PF_R ? PROT_READ : PROT_NONE);
  }
  return 0;
}

// Whether the loader has mapped all of the current window from the right place in the file.
static bool is_mapped_in_one_piece(struct treatment *t) {
  struct gaps gaps;
  if (failed(survey_range(t, current_window(t), &gaps)) || gaps.count)
    return false;
  for (uint64_t at = t->window.start; at < current_window(t).end; at = region_at(t, at)->range.end)
    if (region_at(t, at)->offset - region_at(t, at)->range.start !=
        t->window.offset - t->window.start)
      return false;
  return true;
}

// Once they have the same protection, the kernel joins the window's mappings with that of the code.
static bool widen_in_place(struct treatment *t) {
  if (t->file.advised || !is_mapped_in_one_piece(t) ||
      !is_collapsible(t->survey.source.range.start))
    return false;
  if (!failed(while_loaded(t->object, make_window_executable, t, CAUSE_CANNOT_MAP)) &&
      collapse_with_help(t, current_window(t)) == 0)
    return true;
  while_loaded(t->object, restore_protection, t, CAUSE_CANNOT_MAP);
  return false;
}

static struct outcome treat_code_window(struct treatment *t) {
  struct outcome outcome = make_huge(t, current_window(t));
  if (!failed(outcome))
    return outcome;
  if (refault_may_help(t))
    return replace_window(t, build_from_file);
  return take_census(t, current_window(t)).modified ? failure(CAUSE_MODIFIED) : outcome;
}

static struct outcome apply_file(struct treatment *t) {
  if (t->window.file_faults)
    return failure(CAUSE_FILE_LAYOUT);
  struct outcome outcome = SUCCESS;
  if (t->window.kind == WINDOW_CODE)
    outcome = treat_code_window(t);
  else if (!widen_in_place(t))
    outcome = replace_window(t, build_from_file);
  if (!failed(outcome))
    count_as_huge(t, current_window(t));
  return outcome;
}
