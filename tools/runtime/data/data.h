// SPDX-License-Identifier: 0BSD
#ifndef HUGEALIGN_DATA_H
#define HUGEALIGN_DATA_H

// Heap and shared memory. Each way in includes this first, and so is one translation unit in which
// all of these names are static.
//
// This code runs inside other people's malloc and mmap: in any thread, in signal handlers, and in
// the child of a fork. So it waits for no lock, allocates nothing, and makes its own system calls
// raw, which leaves errno alone. Read credit.c first, and then wrappers.c.

#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#define INTERNAL static __attribute__((unused))

// NOLINTBEGIN(bugprone-suspicious-include)
#include "../plan/mapping.c"
#include "../plan/words.c"
#include "../system/reader.c"
#include "../system/text.c"
#include "settings.c"

#include "../plan/cgroup_walk.h"
#include "../plan/data_use.h"
#include "../plan/dense.h"
#include "../plan/thp_setting.h"
#include "process.h"

// Each file uses only those above it.
// clang-format off
#include "../bind/symbols.c"
#include "../bind/rebind.c"
#include "../bind/plugins.c"
#include "machine.c"
#include "log.c"
#include "advice.c"
#include "credit.c"
#include "mappings.c"
#include "break.c"
#include "blocks.c"
#include "remap.c"
#include "shared.c"
#include "shared_front.c"
#include "sweep.c"
#include "wrappers.c"
#include "start.c"
// clang-format on
// NOLINTEND(bugprone-suspicious-include)

#endif
