// SPDX-License-Identifier: MIT
#ifndef HUGEALIGN_SERVICE_PREPARE_H
#define HUGEALIGN_SERVICE_PREPARE_H

#include "lib/proc/upgrades.h"
#include "service.h"

// hugealign-collapse, as far as the kernel keeps the name of a process.
#define COLLAPSER_NAME "hugealign-colla"

struct prepared {
  const char *folder;
  struct upgrade_watch upgrades;
  const char *library; // one of ours that is preloaded, or null
};

// Fills the folder that the drop-in of the service NAME binds from.
void prepare_folder(const char *name, const struct enabled *enabled, struct prepared *prepared);

#endif
