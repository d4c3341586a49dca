// SPDX-License-Identifier: MIT
//
// Makes glibc.malloc.hugetlb=1 work at every start. glibc 2.35 to 2.37 read the THP setting into a
// buffer on the stack and compare it without ending the string, so the tunable works only if the
// next byte happens to be zero. This clears the stack before the first malloc reads the setting.

#include <stdlib.h>
#include <string.h>

__attribute__((noinline)) static void clear_stack(void) {
  char stack[8192];
  explicit_bzero(stack, sizeof stack);
}

__attribute__((constructor)) static void start_malloc(void) {
  clear_stack();
  void *volatile block = malloc(1);
  free(block);
}
