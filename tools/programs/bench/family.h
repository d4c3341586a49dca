// SPDX-License-Identifier: MIT
#ifndef HUGEALIGN_BENCH_FAMILY_H
#define HUGEALIGN_BENCH_FAMILY_H

#include <stddef.h>
#include <sys/types.h>

struct family {
  pid_t *members; // the caller frees them
  size_t count;
};

// All descendants of ANCESTOR that are alive.
struct family family_of(pid_t ancestor);

void signal_family(pid_t ancestor, int signal);

#endif
