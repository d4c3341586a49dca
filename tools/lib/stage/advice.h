// SPDX-License-Identifier: MIT
#ifndef HUGEALIGN_STAGE_ADVICE_H
#define HUGEALIGN_STAGE_ADVICE_H

// Commands to recommend for a file. Each comes from the judgement that the command itself would
// make, so none is given that would do nothing for that file. They are null if there is none.

#include "candidate.h"

// The launcher's words that stage the file at PATH: "--tmpfs", with "widen" if WIDEN or need be.
const char *staging_words_for(const char *path, bool widen);

// The same if we MAY_STAGE and that works, and else the words for preloading.
const char *launcher_words_for(const char *path, bool widen, bool may_stage);

// A whole line of hugealign-run.
const char *launcher_line_for(const char *path, bool widen);

// A whole line of hugealign-patch.
const char *patcher_line_for(const char *path, bool widen);

#endif
