// SPDX-License-Identifier: MIT
#ifndef HUGEALIGN_SERVICE_RECORD_H
#define HUGEALIGN_SERVICE_RECORD_H

// What follows from the record of a service.

#include "lib/proc/enabled.h"
#include <time.h>

// Returns false if nothing is enabled for UNIT. Exits if the record is of another version.
bool find_record(const char *unit, struct enabled *enabled);

// When the record of UNIT was last changed.
struct timespec record_time(const char *unit);

bool stages_code(const struct enabled *enabled);
bool preloads_stub(const struct enabled *enabled);
bool preloads_data_library(const struct enabled *enabled);
bool preloads_anything(const struct enabled *enabled);

// The value for HUGEALIGN, or "" if the service needs none.
const char *stub_words(const struct enabled *enabled);

#endif
