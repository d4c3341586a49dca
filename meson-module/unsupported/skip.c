/* SPDX-License-Identifier: 0BSD */
/* Stands in for hugealign-check. Meson reports a test that exits with 77 as skipped. */

#include <stdio.h>

#ifndef REASON
#define REASON ""
#endif

int main(void) {
  puts("hugealign is not used: " REASON);
  return 77;
}
