// SPDX-License-Identifier: MIT
//
// crowd [MIB]: for each line of input, takes the machine's free memory on small pages, up to MIB,
// gives back one page in eight, and prints how many MiB it took. The free pages are then of no use
// for a huge page until the kernel compacts them.
//
// It ends when its input does, when it has long had none, or as soon as memory runs short.

#include <err.h>
#include <poll.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <unistd.h>

#define PAGE 4096
#define STEP_MIB 16
#define PAGE_CACHE_MIB 2048 // is left, so that no measured program waits for its files
#define ALL_TAKEN_MIB 400   // safely above what the kernel keeps free, whoever asks
#define SHORT_MIB 200
#define LONGEST_WAIT_SECONDS 600

static long meminfo_mib(const char *key) {
  char text[256] = "";
  FILE *file = fopen("/proc/meminfo", "r");
  if (!file || !fread(text, 1, sizeof text - 1, file))
    err(1, "/proc/meminfo");
  fclose(file);
  return strtol(strstr(text, key) + strlen(key), NULL, 10) >> 10;
}

static bool can_take_more(void) {
  long available = meminfo_mib("MemAvailable:");
  return available > PAGE_CACHE_MIB ||
         (available > ALL_TAKEN_MIB && meminfo_mib("MemFree:") > ALL_TAKEN_MIB);
}

// Returns how much of MEMORY is resident now.
static size_t take(char *memory, size_t size) {
  size_t taken = 0, step = STEP_MIB << 20;
  while (taken + step <= size && can_take_more() &&
         !madvise(memory + taken, step, MADV_POPULATE_WRITE))
    taken += step;
  return taken;
}

// At random, since a hole that was filled again may lie next to the other such holes in RAM.
static void give_back_one_in_eight(char *memory, size_t size) {
  for (size_t at = 0; at < size; at += (size_t)8 * PAGE)
    madvise(memory + at + random() % 8 * PAGE, PAGE, MADV_DONTNEED);
}

static bool await_line(void) {
  alarm(LONGEST_WAIT_SECONDS);
  while (!poll(&(struct pollfd){.fd = STDIN_FILENO, .events = POLLIN}, 1, 20))
    if (meminfo_mib("MemAvailable:") < SHORT_MIB)
      return false;
  char newline;
  return read(STDIN_FILENO, &newline, 1) == 1;
}

static char *reserve(size_t size, int advice) {
  char *memory =
      mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (memory == MAP_FAILED || madvise(memory, size, advice))
    err(1, "cannot reserve memory");
  return memory;
}

int main(int argc, char **argv) {
  FILE *score = fopen("/proc/self/oom_score_adj", "w");
  if (!score || fputs("1000", score) < 0 || fclose(score))
    err(1, "oom_score_adj");
  size_t size = (argc > 1 ? strtol(argv[1], NULL, 10) : meminfo_mib("MemTotal:")) << 20;
  char *small = reserve(size, MADV_NOHUGEPAGE), *huge = reserve(size, MADV_HUGEPAGE);
  while (await_line()) {
    madvise(huge, size, MADV_DONTNEED);
    size_t taken = take(small, size);
    give_back_one_in_eight(small, taken);
    // The kernel hands out fragments first, so what was left free is whole huge pages.
    madvise(huge, MIN(taken / 16, (size_t)ALL_TAKEN_MIB << 20), MADV_POPULATE_WRITE);
    printf("%zu\n", taken >> 20);
    fflush(stdout);
  }
  return 0;
}
