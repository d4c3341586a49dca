// SPDX-License-Identifier: MIT
//
// chain LAPS [syscall]: runs the generated chain of jumps. With HANDMADE set, it first copies the
// chain onto transparent huge pages itself, which is the most that any tool could give it.

#include "huge_page.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

extern char chain[], chain_end[];

int main(int argc, char **argv) {
  char *code = chain;
  size_t size = chain_end - chain;
  if (getenv("HANDMADE")) {
    char *room = mmap(NULL, size + 2 * HUGE_PAGE, PROT_READ | PROT_WRITE,
                      MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    code = aligned_up(room);
    madvise(code, size + HUGE_PAGE, MADV_HUGEPAGE);
    memcpy(code, chain, size);
    __builtin___clear_cache(code, code + size);
    mprotect(code, size + HUGE_PAGE, PROT_READ | PROT_EXEC);
  }
  for (long laps = strtol(argv[1], NULL, 10); laps--;) {
    ((void (*)(void))code)();
    if (argc > 2)
      getppid();
  }
  return 0;
}
