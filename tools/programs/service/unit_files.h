// SPDX-License-Identifier: MIT
#ifndef HUGEALIGN_SERVICE_UNIT_FILES_H
#define HUGEALIGN_SERVICE_UNIT_FILES_H

// The two files that enable a service.

#include "lib/proc/enabled.h"
#include "unit.h"

enum { UNIT_FILE_COUNT = 2 };

struct unit_file {
  const char *path, *text;
};

struct unit_file drop_in_for(const struct unit *unit, const struct enabled *enabled);
struct unit_file companion_for(const struct unit *unit, const struct enabled *enabled);

const char *companion_path(const char *unit);

// Whether a unit file can name PATH.
bool can_be_named(const char *path);

#endif
