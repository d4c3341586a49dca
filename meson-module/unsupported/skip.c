/* SPDX-License-Identifier: 0BSD */

#include <stdio.h>

int main(void) {
  puts("hugealign does not support this target");
  return 77;
}
