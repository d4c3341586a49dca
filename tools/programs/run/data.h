// SPDX-License-Identifier: MIT
#ifndef HUGEALIGN_RUN_DATA_H
#define HUGEALIGN_RUN_DATA_H

#include "runtime/plan/options.h"

// Arranges for --heap and --shared. Of the OPTIONS, "off" is about code alone.
void prepare_data(bool heap, bool shared, struct options options);

#endif
