// SPDX-License-Identifier: MIT
//
// --map: a row for each window that holds code, with equal rows folded.

#include "lib/base/text.h"
#include "report.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#define CELLS 32

// A cell shows what matters most in it, so that a few writable bytes stay visible.
static char cell_symbol(const struct image *image, struct range cell) {
  if (has_segment(image, cell, PF_W))
    return 'w';
  for (size_t i = 0; i < image->phdr_count; i++)
    if (!is_code(&image->phdrs[i]) && range_size(pages_within(image, &image->phdrs[i], cell)))
      return 'r';
  return has_segment(image, cell, PF_X) ? '#' : '.';
}

static const char *draw_window(const struct image *image, const struct window *w) {
  char cells[CELLS + 1] = "";
  uint64_t cell_size = image->window_size / CELLS;
  for (int i = 0; i < CELLS; i++)
    cells[i] = cell_symbol(image, range_at(w->start + i * cell_size, cell_size));
  return format("|%s| %s%s", cells, window_kind_name(w->kind),
                is_eligible(w, true) && w->file_faults ? ", only as a copy" : "");
}

void print_map(struct image whole, struct range hot) {
  const struct image *image = &whole;
  whole.only = range_at(0, 0);
  printf("  windows of %s: # code, r read-only, w writable, . unused\n",
         size_text(image->window_size));
  struct window w = {0};
  for (bool more = next_window(image, &w); more;) {
    const char *row = draw_window(image, &w);
    uint64_t start = w.start, count = 1;
    while ((more = next_window(image, &w)) && w.start == start + count * image->window_size &&
           strcmp(draw_window(image, &w), row) == 0)
      count++;
    printf("  %12s %s%s\n", format("0x%" PRIx64, start - image->bias), row,
           count > 1 ? format(" x %" PRIu64, count) : "");
  }
  if (hot.end)
    printf("  hot range: 0x%" PRIx64 "-0x%" PRIx64 ", %s\n", hot.start, hot.end,
           size_text(range_size(hot)));
}
