// SPDX-License-Identifier: 0BSD
//
// The planner. A huge page maps 2 MiB at a multiple of 2 MiB, with one protection. So a code
// segment of 5.3 MiB that starts at 0xcd000 has one such window to itself, and shares two more
// with its neighbours. This file says, for each window, who else is in it.
//
// The stub acts on these answers and the tools predict from them, so it calls nothing.

#include "windows.h"

// Linkers put .fini or a short PLT behind our padding. That is not worth a huge page.
#define STRAY_CODE_LIMIT 4096

// hugealign-patch appends the stub and a few notes in a segment well below this size.
#define APPENDED_STUB_LIMIT 65536

struct range pages_within(const struct image *image, const Elf64_Phdr *p, struct range range) {
  uint64_t start = image->bias + p->p_vaddr;
  uint64_t end = is_load(p) ? align_up(start + p->p_memsz, image->base_page) : 0;
  return intersect((struct range){align_down(start, image->base_page), end}, range);
}

bool has_segment(const struct image *image, struct range range, unsigned flags) {
  for (size_t i = 0; i < image->phdr_count; i++) {
    const Elf64_Phdr *p = &image->phdrs[i];
    if ((p->p_flags & flags) == flags && range_size(pages_within(image, p, range)))
      return true;
  }
  return false;
}

struct range image_span(const struct image *image) {
  struct range span = {0, 0};
  for (size_t i = 0; i < image->phdr_count; i++) {
    struct range pages = pages_within(image, &image->phdrs[i], ANYWHERE);
    span = range_around(span, pages);
  }
  return span;
}

// The addresses that hold bytes of the file, as opposed to zero fill.
static struct range segment_bytes(const struct image *image, const Elf64_Phdr *p) {
  return range_at(image->bias + p->p_vaddr, p->p_filesz);
}

static void classify(const struct image *image, struct window *w) {
  struct range whole = window_range(image, w);
  uint64_t code_reach = whole.start; // code pages run without a gap up to here
  uint64_t own_code = 0;
  bool blocked = !range_covers(image_span(image), whole);
  bool behind_data = false;

  for (size_t i = 0; i < image->phdr_count; i++) {
    const Elf64_Phdr *p = &image->phdrs[i];
    struct range pages = pages_within(image, p, whole);
    bool writable = p->p_flags & PF_W;
    behind_data |= writable && is_load(p);
    if (!range_size(pages))
      continue;

    struct range bytes = segment_bytes(image, p);
    if (p->p_flags & PF_X) {
      uint64_t share = overlap(bytes, whole);
      w->code_bytes += share;
      if (!behind_data || writable || p->p_memsz >= APPENDED_STUB_LIMIT)
        own_code += share;
      if (pages.start <= code_reach)
        code_reach = pages.end;
    } else if (!blocked) {
      w->neighbour = p;
    }
    // Loaders map zero fill as anonymous memory, often writable whatever the header says.
    if (writable || (p->p_memsz > p->p_filesz && bytes.end < whole.end)) {
      blocked = true;
      w->neighbour = p;
    }
  }

  if (own_code < STRAY_CODE_LIMIT)
    w->kind = WINDOW_STRAY;
  else if (blocked)
    w->kind = WINDOW_BLOCKED;
  else if (w->neighbour)
    w->kind = WINDOW_MIXED;
  else
    w->kind = code_reach < whole.end ? WINDOW_PADDED : WINDOW_CODE;
}

static void find_file_faults(const struct image *image, struct window *w) {
  struct range in_file = range_at(w->offset, image->window_size);
  w->file_faults = FILE_SHORT | (w->offset & (image->window_size - 1) ? FILE_MISALIGNED : 0);

  for (size_t i = 0; i < image->phdr_count; i++) {
    const Elf64_Phdr *p = &image->phdrs[i];
    if (!is_load(p))
      continue;
    if (p->p_filesz && p->p_offset + p->p_filesz > in_file.end - image->base_page)
      w->file_faults &= ~FILE_SHORT;

    // A window full of code pages maps all of its file range already, whatever else is there.
    bool in_the_way =
        range_size(pages_within(image, p, window_range(image, w))) ||
        (w->kind != WINDOW_CODE && overlap(range_at(p->p_offset, p->p_filesz), in_file));
    if (in_the_way && offset_of_address(image, p, w->start) != w->offset) {
      w->file_faults |= FILE_SHARED;
      w->file_neighbour = p;
    }
  }
}

bool next_window(const struct image *image, struct window *window) {
  uint64_t from = window->code_bytes ? window->start + image->window_size : 0;
  struct range wanted = {from, UINT64_MAX};
  if (image->only.end)
    wanted = (struct range){max_u64(from, image->bias + image->only.start),
                            image->bias + image->only.end};
  for (size_t i = 0; i < image->phdr_count; i++) {
    const Elf64_Phdr *p = &image->phdrs[i];
    struct range rest = intersect(segment_bytes(image, p), wanted);
    if (!is_code(p) || !range_size(rest))
      continue;
    uint64_t start = align_down(rest.start, image->window_size);
    *window = (struct window){.start = start, .offset = offset_of_address(image, p, start)};
    classify(image, window);
    find_file_faults(image, window);
    return true;
  }
  return false;
}

struct coverage plan_coverage(const struct image *image, bool widen) {
  struct coverage total = {0};
  for (struct window w = {0}; next_window(image, &w);) {
    total.by_kind[w.kind] += w.code_bytes;
    total.code_bytes += counted_bytes(&w);
    if (is_eligible(&w, widen)) {
      total.eligible_bytes += w.code_bytes;
      total.eligible_windows++;
    }
  }
  return total;
}

uint64_t pages_needed(const struct image *image, bool widen) {
  struct coverage plan = plan_coverage(image, widen);
  if (plan.eligible_windows)
    return plan.eligible_windows;
  return align_up(plan.code_bytes, image->window_size) / image->window_size;
}

bool is_worth_a_huge_page(const struct image *image) {
  uint64_t code_bytes = 0;
  for (size_t i = 0; i < image->phdr_count; i++)
    code_bytes += is_code(&image->phdrs[i]) ? image->phdrs[i].p_filesz : 0;
  return range_size(image_span(image)) >= image->window_size &&
         code_bytes >= least_code_for(image->window_size);
}
