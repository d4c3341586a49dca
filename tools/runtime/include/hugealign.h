/* SPDX-License-Identifier: 0BSD */
#ifndef HUGEALIGN_H
#define HUGEALIGN_H

/* Puts the code of the program or shared library that links it on huge pages. */

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* The size of this structure never changes: new members take the place of reserved ones, and
   read as 0 from an older stub. */
struct hugealign_result {
  uint64_t page_size;
  uint64_t code_bytes;     /* all code, but for a few stray bytes such as .fini */
  uint64_t eligible_bytes; /* what the layout and the options allow to be huge */
  uint64_t huge_bytes;     /* what is huge: the sum of the next three */
  uint64_t file_bytes;
  uint64_t copy_bytes;
  uint64_t hugetlb_bytes;
  uint64_t elapsed_ns;
  uint64_t verified; /* 0 if the page tables could not be read; huge_bytes is then too low */
  uint64_t reserved[7];
  char message[512]; /* one line for a log: coverage, method, time, and why code stayed small */
};

/* Applies OPTIONS on top of the built-in ones. Either argument may be null. Returns 0, or -1 if
   the options say "require" and it is not met. Never exits, and leaves errno alone. */
__attribute__((visibility("hidden"))) int hugealign_apply(const char *options,
                                                          struct hugealign_result *result);

/* Reports what the constructor, or the last hugealign_apply(), achieved, as the page tables show
   it now. Returns 0, or -1 if neither has run. Do not call it while another thread applies. */
__attribute__((visibility("hidden"))) int hugealign_query(struct hugealign_result *result);

#ifdef __cplusplus
}
#endif

#endif
