// SPDX-License-Identifier: MIT

#include "runtime/plan/options.h"
#include "input.h"
#include "runtime/plan/words.h"

static void read_word(const char *word, size_t length) {
  if (length == 0 || memchr(word, ',', length))
    abort();
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  struct scope scope = open_scope();
  const char *text = text_of(data, size);
  struct options options = DEFAULT_OPTIONS;
  parse_options(&options, text, read_word);
  unsigned seen = 0;
  for (unsigned i = 0; i < options.method_count; i++) {
    if (options.methods[i] >= METHOD_COUNT || seen & 1U << options.methods[i])
      abort();
    seen |= 1U << options.methods[i];
  }
  uint64_t bytes;
  parse_size(text, &bytes);
  if ((options.hugetlb_size && !is_page_size(options.hugetlb_size)) ||
      strchr(shell_word(text), '\n'))
    abort();
  close_scope(scope);
  return 0;
}
