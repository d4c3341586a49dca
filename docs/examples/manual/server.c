/* SPDX-License-Identifier: 0BSD */
/* A server with a setting of its own for huge pages, here its argument: on or off. It fills its
   shared buffers, and stays until its standard input ends. */

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#ifdef HAVE_HUGEALIGN
#include <hugealign.h>
#endif

#define BUFFER_BYTES (32 << 20)

static void apply_setting(const char *huge_pages) {
#ifdef HAVE_HUGEALIGN
  struct hugealign_result result;
  hugealign_apply(strcmp(huge_pages, "on") == 0 ? NULL : "off", &result);
  fprintf(stderr, "LOG: code: %s\n", result.message);
#endif
}

int main(int argc, char **argv) {
  apply_setting(argc > 1 ? argv[1] : "on");
  char *buffers =
      mmap(NULL, BUFFER_BYTES, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  if (buffers == MAP_FAILED)
    return 1;
  memset(buffers, 1, BUFFER_BYTES);
  printf("buffers at %p\n", (void *)buffers);
  fflush(stdout);
  /* Each byte of input stands for a batch of requests, which allocate as they are served. */
  while (getchar() != EOF)
    for (int i = 0; i < 100000; i++) {
      void *volatile reply = malloc(4096);
      free(reply);
    }
  return 0;
}
