// SPDX-License-Identifier: 0BSD
#ifndef HUGEALIGN_METHODS_H
#define HUGEALIGN_METHODS_H

#include "job.h"

// Each puts the current window on a huge page, or returns a failure.
INTERNAL long apply_file(struct job *job);
INTERNAL long apply_copy(struct job *job);
INTERNAL long apply_hugetlb(struct job *job);

// Drops the current window from this process and from the page cache. Returns whether it tried.
INTERNAL bool evict_window(struct job *job);

// Copies the current window into the writable mapping at STAGED, makes that executable and returns
// it. If the system call that gave RESULT or any step failed, it is unmapped instead.
INTERNAL long fill_anonymous(struct job *job, long staged, long result);

#endif
