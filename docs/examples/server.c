/* SPDX-License-Identifier: 0BSD */
/* Stands in for a large server: 1,344 functions, a page apart, make over 5 MiB of code. It calls
   them all, prints a checksum, and stays until its standard input ends. If CACHE_MIB is set, it
   first fills a cache of that size. */

#include <stdio.h>
#include <stdlib.h>

/* clang-format off */
#define TIMES_8(f, n) f(n##0) f(n##1) f(n##2) f(n##3) f(n##4) f(n##5) f(n##6) f(n##7)
#define TIMES_64(f, n) TIMES_8(f, n##0) TIMES_8(f, n##1) TIMES_8(f, n##2) TIMES_8(f, n##3) \
                       TIMES_8(f, n##4) TIMES_8(f, n##5) TIMES_8(f, n##6) TIMES_8(f, n##7)
#define TIMES_448(f, n) TIMES_64(f, n##0) TIMES_64(f, n##1) TIMES_64(f, n##2) TIMES_64(f, n##3) \
                        TIMES_64(f, n##4) TIMES_64(f, n##5) TIMES_64(f, n##6)
#define EACH_STEP(f) TIMES_448(f, 1) TIMES_448(f, 2) TIMES_448(f, 3)
/* clang-format on */

#define DEFINE(n)                                                                                  \
  __attribute__((aligned(4096))) static unsigned step##n(unsigned x) {                             \
    return x * 31 + (n);                                                                           \
  }
#define NAME(n) step##n,

EACH_STEP(DEFINE)
static unsigned (*const volatile steps[])(unsigned) = {EACH_STEP(NAME)};

struct entry {
  struct entry *next;
  char value[1000];
};
static struct entry *volatile cache;

static void fill_cache(long mebibytes) {
  for (long i = 0; i < mebibytes * 1024; i++) {
    struct entry *entry = (struct entry *)malloc(sizeof *entry);
    if (!entry)
      return;
    entry->next = cache;
    cache = entry;
  }
}

int main(void) {
  const char *cache_size = getenv("CACHE_MIB");
  unsigned sum = 0;
  fill_cache(cache_size ? strtol(cache_size, NULL, 10) : 0);
  for (size_t i = 0; i < sizeof steps / sizeof *steps; i++)
    sum = steps[i](sum);
  printf("checksum %u\n", sum);
  fflush(stdout);
  while (getchar() != EOF)
    continue;
  return 0;
}
