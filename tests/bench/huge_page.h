// SPDX-License-Identifier: MIT
#ifndef HUGEALIGN_BENCH_HUGE_PAGE_H
#define HUGEALIGN_BENCH_HUGE_PAGE_H

#include <stdint.h>

#define HUGE_PAGE ((uintptr_t)2 << 20)

static inline char *aligned_up(char *address) {
  return address + -(uintptr_t)address % HUGE_PAGE;
}

#endif
