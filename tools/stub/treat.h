// SPDX-License-Identifier: 0BSD
#ifndef HUGEALIGN_TREAT_H
#define HUGEALIGN_TREAT_H

#include "job.h"

// Tries the methods of TASK's options on its image, and records what came of it.
INTERNAL void treat(struct task *task);

#endif
