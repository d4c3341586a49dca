// SPDX-License-Identifier: MIT
#ifndef HUGEALIGN_RUN_ENVIRONMENT_H
#define HUGEALIGN_RUN_ENVIRONMENT_H

// What the command inherits: our libraries, and their settings as named words.

#include "lib/launch/plan.h"

// Makes the tmpfs for shared memory, which takes the right to mount. Returns the words that hand it
// down, or none.
const char *provide_shared_tmpfs(const struct plan *plan);

// NOTICE is a word of CODE_VARIABLE, or empty.
void prepare_environment(const struct plan *plan, const char *tmpfs_words, const char *notice);

#endif
