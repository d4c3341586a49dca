// SPDX-License-Identifier: MIT
//
// Growing a code segment to the end of its last window, where nothing else is in the way.

#include "draft.h"
#include "lib/elf/predict.h"

void pad_code(struct draft *draft) {
  struct image image =
      predict(draft->input, &draft->ehdr, draft->phdrs, draft->page_size, false).image;
  if (image.bias || (draft->ehdr.e_shnum && !draft->input->section_names))
    return;
  for (struct window w = {0}; next_window(&image, &w);) {
    struct range window = window_range(&image, &w);
    GElf_Phdr *last = NULL;
    for (size_t i = 0; i < image.phdr_count; i++)
      if (range_size(pages_within(&image, &draft->phdrs[i], window)))
        last = &draft->phdrs[i];
    if (!is_eligible(&w, true) || !last || !is_code(last) ||
        pages_within(&image, last, window).end == window.end)
      continue;

    // strip drops bytes that no section covers.
    struct range padding = {last->p_vaddr + last->p_filesz, window.end};
    last->p_filesz = last->p_memsz = window.end - last->p_vaddr;
    if (draft->ehdr.e_shnum)
      add_section(draft, PADDING_SECTION, SHT_PROGBITS, SHF_EXECINSTR, padding,
                  last->p_offset - last->p_vaddr, 1);
  }
}
