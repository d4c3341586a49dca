// SPDX-License-Identifier: 0BSD
#ifndef HUGEALIGN_CORE_H
#define HUGEALIGN_CORE_H

// The freestanding core. Each way into the stub includes it first, and so is one translation unit
// in which all of these names are static.

#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#define INTERNAL static __attribute__((unused))

// NOLINTBEGIN(bugprone-suspicious-include)
#include "../plan/mapping.c"
#include "../plan/options.c"
#include "../plan/windows.c"
#include "../plan/words.c"
#include "evict.c"
#include "machine.c"
#include "maps.c"
#include "method_copy.c"
#include "method_file.c"
#include "method_hugetlb.c"
#include "object.c"
#include "pages.c"
#include "reader.c"
#include "report.c"
#include "site.c"
#include "text.c"
#include "treat.c"
// NOLINTEND(bugprone-suspicious-include)

#endif
