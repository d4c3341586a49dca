// SPDX-License-Identifier: MIT
#ifndef HUGEALIGN_STATUS_REPORT_H
#define HUGEALIGN_STATUS_REPORT_H

#include "lib/inspect/units.h"

#include <jansson.h>

// These leave out objects that GLOB, if any, does not match.
void print_inspection(const struct inspection *inspection, const char *glob);
json_t *inspection_as_json(const struct inspection *inspection, const char *glob);

void print_unit(const struct unit *unit);
json_t *unit_as_json(const struct unit *unit);

#endif
