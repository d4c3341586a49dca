// SPDX-License-Identifier: MIT
#ifndef HUGEALIGN_RUN_WATCH_H
#define HUGEALIGN_RUN_WATCH_H

#include "lib/stage/stage.h"

// Starts the process that tells needrestart of an upgrade. It ends with the last user of the
// copies. ARGV is our own, which it wipes. Returns false where there can be none.
bool watch_for_upgrades(const struct staging *staging, char **argv);

#endif
