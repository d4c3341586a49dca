// SPDX-License-Identifier: 0BSD
//
// Run by meson at set-up, so that a typo in the built-in options stops the build and does not
// wait for the server's first start.

// NOLINTBEGIN(bugprone-suspicious-include)
#include "plan/options.c"
#include "plan/words.c"
// NOLINTEND(bugprone-suspicious-include)
#include "plan/note.h"

#include <stdio.h>

static void complain(const char *word, size_t length) {
  printf("'%.*s' is unknown or has a bad value. ", (int)length, word);
}

int main(void) {
  if (sizeof HUGEALIGN_OPTIONS > NOTE_OPTIONS_SIZE) {
    printf("it is longer than %d bytes.", NOTE_OPTIONS_SIZE - 1);
    return 1;
  }
  struct options options = DEFAULT_OPTIONS;
  if (!parse_options(&options, HUGEALIGN_OPTIONS, complain))
    return 1;
  fputs(needs_heap_code(&options) ? "heap" : "", stdout);
  return 0;
}
