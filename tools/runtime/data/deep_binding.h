// SPDX-License-Identifier: 0BSD
#ifndef HUGEALIGN_DATA_DEEP_BINDING_H
#define HUGEALIGN_DATA_DEEP_BINDING_H

#include "process.h"

// From now on, a library that is opened with RTLD_DEEPBIND maps its memory through our wrappers.
INTERNAL void follow_deep_binding(void);

#endif
