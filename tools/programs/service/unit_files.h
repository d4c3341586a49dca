// SPDX-License-Identifier: MIT
#ifndef HUGEALIGN_SERVICE_UNIT_FILES_H
#define HUGEALIGN_SERVICE_UNIT_FILES_H

// The two files that enable a service.

#include "service.h"

struct unit_file {
  const char *path;
  const char *text; // null for one that is removed
};

struct unit_file drop_in_for(const struct service *service, const struct enabled *enabled);
struct unit_file companion_for(const struct service *service, const struct enabled *enabled);

// Whether a unit file can name PATH.
bool can_be_named(const char *path);

// Their names for a shell, or "".
const char *running_instances(const struct service *service);

// FILES ends with a null path. TO_RESTART names the services on which the change takes a restart.
void report_files(const struct command_line *line, const char *unit, const struct unit_file *files,
                  const char *to_restart);

#endif
