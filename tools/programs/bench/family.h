// SPDX-License-Identifier: MIT
#ifndef HUGEALIGN_BENCH_FAMILY_H
#define HUGEALIGN_BENCH_FAMILY_H

#include <stdbool.h>
#include <stddef.h>
#include <sys/types.h>

struct family {
  pid_t *members; // the caller frees them
  size_t count;
};

// All descendants of ANCESTOR that are alive.
struct family family_of(pid_t ancestor);

// Those of them that have not set SIGNAL to be ignored.
struct family family_heeding(pid_t ancestor, int signal);

// Whether a descendant heeds SIGNAL now, or is one of those that did EARLIER.
bool is_any_heeding(pid_t ancestor, int signal, const struct family *earlier);

void signal_family(pid_t ancestor, int signal);

#endif
