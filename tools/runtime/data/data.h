// SPDX-License-Identifier: 0BSD
#ifndef HUGEALIGN_DATA_H
#define HUGEALIGN_DATA_H

// Heap and shared memory. Each way in includes this first, and so is one translation unit in which
// all of these names are static.
//
// This code runs inside other people's malloc and mmap: in any thread, in signal handlers, and in
// the child of a fork. So it takes no lock, allocates nothing for itself, and makes its own system
// calls raw, which leaves errno alone. Read wrappers.c first.

#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#define INTERNAL static __attribute__((unused))

// NOLINTBEGIN(bugprone-suspicious-include)
#include "../plan/mapping.c"
#include "../plan/words.c"
#include "../system/reader.c"
#include "../system/text.c"
#include "advice.c"
#include "break.c"
#include "glibc.c"
#include "ledger.c"
#include "log.c"
#include "machine.c"
#include "private.c"
#include "rebind.c"
#include "seams.c"
#include "settings.c"
#include "shared.c"
#include "start.c"
#include "symbols.c"
#include "wrappers.c"
// NOLINTEND(bugprone-suspicious-include)

#endif
