// SPDX-License-Identifier: 0BSD
//
// Crash reporters, unwinders and update checkers learn what a process runs from its list of
// mappings, and each assumes something that loaders happen to do. Our layout and our methods would
// break three such assumptions. This file restores them. If that fails, the program runs on.

// Breakpad takes only mappings that touch for one module, and looks for its build id at the start.
// The kernel leaves the padding between a program's headers and its code unmapped, so the mapping
// in front of it is grown over it, as musl's loader does for a library. That needs no descriptor,
// and fails if anything else is there.
static void bridge_gap_before_code(struct treatment *t) {
  const struct image *image = &t->image;
  const Elf64_Phdr *before = NULL, *code = image->phdrs;
  for (; code < image->phdrs + image->phdr_count && !is_code(code); code++)
    before = is_load(code) ? code : before;
  if (!t->object->is_program || !before || code == image->phdrs + image->phdr_count ||
      before->p_flags != PF_R || before->p_filesz != before->p_memsz)
    return;

  struct range gap = {pages_within(image, before, ANYWHERE).end,
                      pages_within(image, code, ANYWHERE).start};
  if (gap.start >= gap.end || range_size(gap) >= code->p_align)
    return;
  uint64_t page = image->base_page;
  if (sys_call(SYS_mremap, gap.start - page, page, page + range_size(gap), 0).error)
    return;
  // Reading past the end of the file would raise SIGBUS.
  if (offset_of_address(image, before, gap.end) > code->p_offset + code->p_filesz)
    sys_mprotect(gap, PROT_NONE);
}

static void remap_whole(struct treatment *t, struct range range, uint64_t offset) {
  struct twin twin = map_like(t, range, t->survey.code_prot, open_source(t).fd, offset);
  if (!failed(twin.outcome) && t->file.advised)
    sys_madvise(twin.range, MADV_HUGEPAGE);
  if (failed(swap_in(t, twin, range)))
    return;
  for (uint64_t at = t->file.extent.start; at < t->file.extent.end; at += t->image.window_size)
    touch(at);
}

// libunwind 1.6 expects a code segment in one mapping. The kernel never joins a window that the
// file method has mapped anew with the loader's mapping beside it, so the whole is mapped once
// more. The huge pages are in the page cache by now, and come back with one fault each.
static void rejoin_code_mapping(struct treatment *t) {
  if (!t->file.remapped || t->copied_bytes)
    return;
  uint64_t size = t->image.window_size;
  for (size_t i = 0; i < t->image.phdr_count; i++) {
    const Elf64_Phdr *p = &t->image.phdrs[i];
    struct range pages = pages_within(&t->image, p, ANYWHERE);
    struct range windows = {align_down(pages.start, size), align_up(pages.end, size)};
    struct range whole = range_around(pages, t->file.extent);
    struct gaps gaps;
    // With the same offset at the same address, one mapping can stand for all the windows.
    if (is_code(p) && range_covers(windows, t->file.extent) &&
        offset_of_address(&t->image, p, windows.start) % size == 0 &&
        !failed(survey_range(t, pages, &gaps)))
      remap_whole(t, whole, offset_of_address(&t->image, p, whole.start));
  }
}

// Whether a byte that the headers load into memory is in the page at OFFSET.
static bool is_loaded_from_file(const struct image *image, uint64_t offset) {
  for (size_t i = 0; i < image->phdr_count; i++) {
    const Elf64_Phdr *p = &image->phdrs[i];
    if (is_load(p) &&
        overlap(range_at(p->p_offset, p->p_filesz), range_at(offset, image->base_page)))
      return true;
  }
  return false;
}

static bool has_eligible_window_at(const struct treatment *t, uint64_t address) {
  for (struct window w = {0}; next_window(&t->image, &w);)
    if (range_has(window_range(&t->image, &w), address))
      return is_eligible(&w, t->object->options.widen);
  return false;
}

// Only padding may become executable, or under "widen" read-only data.
static bool try_to_make_executable(struct treatment *t, struct range page) {
  struct gaps gaps;
  if (has_eligible_window_at(t, page.start) || failed(survey_range(t, page, &gaps)) || gaps.count)
    return false;
  const struct region *region = region_at(t, page.start);
  uint64_t offset = region->offset + (page.start - region->range.start);
  if (!t->object->options.widen && is_loaded_from_file(&t->image, offset))
    return false;
  return !failed(
      swap_in(t, map_like(t, page, t->survey.code_prot, open_source(t).fd, offset), page));
}

// needrestart finds the processes that still run a replaced library by their executable mappings,
// and ignores memfds. If all of a library's code is a copy, a security update would go unnoticed.
// So one page of the file becomes executable, within the library, where dlclose will unmap it.
static void keep_an_executable_page_of_the_file(struct treatment *t) {
  if (!t->copied_bytes || t->object->is_program)
    return;
  struct coverage plan = plan_coverage(&t->image, false);
  if (t->copied_bytes < plan.code_bytes + plan.by_kind[WINDOW_STRAY] || open_source(t).error)
    return;
  uint64_t page = t->image.base_page;
  for (size_t i = 0; i < t->image.phdr_count; i++) {
    const Elf64_Phdr *p = &t->image.phdrs[i];
    uint64_t end = pages_within(&t->image, p, ANYWHERE).end;
    if (is_load(p) && p->p_flags == PF_R &&
        (try_to_make_executable(t, range_at(end, page)) ||
         try_to_make_executable(t, range_at(end - page, page))))
      return;
  }
}
