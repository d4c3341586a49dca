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
#include "plan/mapping.c"
#include "plan/note.c"
#include "plan/options.c"
#include "plan/windows.c"
#include "plan/words.c"
#include "system/reader.c"
#include "system/text.c"

#include "plan/thp_setting.h"

// Each file uses only those above it.
// clang-format off
#include "system/maps.c"
#include "stub/treatment.h"
#include "stub/environment.c"
#include "stub/policy.c"
#include "stub/pages.c"
#include "stub/survey.c"
#include "stub/swap.c"
#include "stub/appearance.c"
#include "methods/refault.c"
#include "methods/evict.c"
#include "methods/file.c"
#include "methods/copy.c"
#include "methods/hugetlb.c"
#include "stub/treat.c"
#include "stub/report.c"
#include "stub/run.c"
#include "stub/batch.c"
// clang-format on
// NOLINTEND(bugprone-suspicious-include)

#endif
