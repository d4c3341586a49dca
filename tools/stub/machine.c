// SPDX-License-Identifier: 0BSD
//
// The kernel's huge page size, and whether the administrator allows huge pages.

#include "../plan/words.h"
#include "object.h"
#include "reader.h"
#include "sys.h"
#include "text.h"

#define THP_DIRECTORY "/sys/kernel/mm/transparent_hugepage/"

// Reads the part of the file that lies between OPENING, if any, and CLOSING.
static void read_setting(const char *name, char opening, char closing, char word[64]) {
  append(&(struct text){word, word + 63}, THP_DIRECTORY "%s", name);
  struct reader reader;
  open_reader(&reader, word);
  if (opening)
    read_record(&reader, opening, word, 64);
  if (!read_record(&reader, closing, word, 64))
    *word = '\0';
  close_reader(&reader);
}

void probe_machine(struct task *task) {
  // Without /sys: a huge page is what one base page of 8-byte table entries maps.
  task->thp_size = task->image.base_page * task->image.base_page / 8;
  if (has_option(task, OPTION_OFF)) {
    task->options = (struct options){0};
  } else {
    char word[64];
    read_setting("hpage_pmd_size", 0, '\n', word);
    if (*word)
      parse_digits(word, 10, &task->thp_size);
    // MADV_COLLAPSE would override "never", so it is for us to respect it.
    read_setting("enabled", '[', ']', word);
    task->thp_allowed = sys2(SYS_prctl, LINUX_PR_GET_THP_DISABLE, 0) != 1 &&
                        (has_option(task, OPTION_FORCE) || *word != 'n');
  }
  task->image.window_size = min_u64(task->thp_size, page_size_for(task, METHOD_HUGETLB));
}
