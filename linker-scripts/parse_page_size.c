// SPDX-License-Identifier: 0BSD
//
// Run by meson at set-up, so that it reads the page size as the programs do. Prints the size in hex
// and in decimal, or what it should have been.

#include "../tools/runtime/plan/words.c" // NOLINT(bugprone-suspicious-include)

#include <inttypes.h>
#include <stdio.h>

#ifndef TYPED_SIZE
#define TYPED_SIZE ""
#endif

int main(void) {
  uint64_t size;
  if (!parse_size(TYPED_SIZE, &size) || !is_page_size(size)) {
    printf("a power of two from %" PRIu64 "K to %" PRIu64 "G", MIN_PAGE_SIZE >> 10,
           MAX_PAGE_SIZE >> 30);
    return 1;
  }
  printf("%#" PRIx64 " %" PRIu64, size, size);
  return 0;
}
