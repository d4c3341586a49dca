// SPDX-License-Identifier: MIT
//
// Two ways in which a virtual machine takes away what huge pages give, found by timing.
//
// A TLB entry covers the smaller of the guest's page and the host's. So if loads that are spread
// over one huge page are as slow as over small pages, the host's pages are small. And on some such
// machines, code on a huge page is slower than on small ones to come back to after a system call.

#include "doctor.h"
#include "lib/base/text.h"
#include "lib/proc/process.h"
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define LINE 64
#define PAGE 4096
#define DATA_STOPS 256 // more than a first-level TLB holds, and fewer than a first-level cache
#define CODE_STOPS 128
#define BURST_NS 2000000
#define BURSTS 25

char *map_window(bool huge) {
  uint64_t size = thp_size();
  char *room = mmap(NULL, 3 * size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (room == MAP_FAILED)
    return NULL;
  char *window = (char *)align_up((uintptr_t)room + 1, size);
  if (mprotect(window, size, PROT_READ | PROT_WRITE) != 0)
    return NULL;
  madvise(window, size, huge ? MADV_HUGEPAGE : MADV_NOHUGEPAGE);
  *window = 0;
  return (own_huge_bytes_at((uintptr_t)window) != 0) == huge ? window : NULL;
}

// In an order that no prefetcher follows, and not all in one set of the cache.
static char *stop_in(char *window, size_t stride, size_t index, size_t count) {
  index %= count;
  return window + index * stride + index * LINE % stride;
}

static void *lay_ring(char *window, size_t stride) {
  for (size_t i = 0; i < DATA_STOPS; i++)
    *(void **)stop_in(window, stride, i, DATA_STOPS) =
        stop_in(window, stride, i * 77 + 1, DATA_STOPS);
  return window;
}

static void follow_ring(void *start) {
  void *volatile *at = start;
  for (int i = 0; i < 16 * DATA_STOPS; i++)
    at = *at;
}

// A return if TO is null.
static void write_jump(char *at, const char *to) {
#ifdef __x86_64__
  int32_t distance = to ? (int32_t)(to - at - 5) : 0;
  *at = (char)(to ? 0xe9 : 0xc3);
  memcpy(at + 1, &distance, sizeof distance);
#else
  uint32_t instruction = to ? 0x14000000 | ((uint32_t)((to - at) / 4) & 0x3ffffff) : 0xd65f03c0;
  memcpy(at, &instruction, sizeof instruction);
#endif
}

static void *lay_chain(char *window) {
  for (size_t i = 0; i < CODE_STOPS; i++)
    write_jump(stop_in(window, PAGE, i * 77, CODE_STOPS),
               i + 1 < CODE_STOPS ? stop_in(window, PAGE, (i + 1) * 77, CODE_STOPS) : NULL);
  __builtin___clear_cache(window, window + thp_size());
  return mprotect(window, thp_size(), PROT_READ | PROT_EXEC) == 0 ? window : NULL;
}

static void run_chain(void *start) {
  for (int lap = 0; lap < 16; lap++) {
    ((void (*)(void))start)();
    getppid();
  }
}

// The speed of WORK on SUBJECT over that on BASELINE. Each is taken at its best of several short
// bursts, in turns, since whatever else the machine does can only slow one down.
static double relative_speed(void (*work)(void *), void *subject, void *baseline) {
  double best[2] = {0, 0};
  for (int burst = 0; burst < 2 * BURSTS; burst++) {
    uint64_t started = monotonic_ns(), count = 0, elapsed;
    do {
      work(burst % 2 ? baseline : subject);
      count++;
    } while ((elapsed = monotonic_ns() - started) < BURST_NS);
    if (share(count, elapsed) > best[burst % 2])
      best[burst % 2] = share(count, elapsed);
  }
  return best[0] / best[1];
}

void probe_speed(struct examination *e) {
  // A larger huge page would be too much to ask of a probe.
  char *small = thp_size() == 2 << 20 ? map_window(false) : NULL;
  char *huge = small ? map_window(true) : NULL, *packed = huge ? map_window(false) : NULL;
  if (!packed)
    return;
  e->data_speed = relative_speed(follow_ring, lay_ring(huge, PAGE), lay_ring(small, PAGE));
  e->packed_speed = relative_speed(follow_ring, lay_ring(packed, LINE), small);
  if (lay_chain(huge) && lay_chain(small))
    e->code_speed = relative_speed(run_chain, huge, small);

  const char *command = "hugealign-bench -- COMMAND";
  if (e->packed_speed > 1.3 && e->data_speed - 1 < (e->packed_speed - 1) / 4)
    diagnose(e, GENERAL, cause_of(CAUSE_HOST_SMALL_PAGES), command);
  if (e->code_speed && e->code_speed < 0.9)
    diagnose(e, GENERAL,
             cause_with(CAUSE_SLOW_AFTER_SYSCALL, .detail = format("%.2f", e->code_speed)),
             command);
}
