// SPDX-License-Identifier: 0BSD
#ifndef HUGEALIGN_DATA_MACHINE_H
#define HUGEALIGN_DATA_MACHINE_H

#include "../plan/thp_setting.h"
#include "process.h"

// These read files, and are called only at the start: later, a sandbox may forbid that.
INTERNAL void read_bracketed_word(struct thp_setting *setting);
INTERNAL uint64_t number_in_file(const char *path, const char *key, uint64_t absent);
INTERNAL uint64_t find_memory_to_spare(void);

INTERNAL struct usage usage_so_far(void);
INTERNAL bool program_forbids_thp(void);

// False where memory that is mapped but untouched counts against a limit.
INTERNAL bool may_map_ahead(void);

#endif
