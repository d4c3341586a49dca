// SPDX-License-Identifier: MIT
#ifndef HUGEALIGN_SERVICE_SERVICE_H
#define HUGEALIGN_SERVICE_SERVICE_H

// The actions of hugealign-service. Each returns the exit status.

#include "lib/proc/enabled.h"
#include "lib/stage/resolve.h"
#include "unit.h"

struct command_line {
  const char *unit;      // as typed
  struct enabled wanted; // all but its files
  struct file_list with;
  bool only_prints, json;
};

int enable_service(const struct command_line *line);
int disable_service(const struct command_line *line);
int check_service(const struct command_line *line);

// What the companion runs. The unit is the companion itself.
int prepare_service(const struct command_line *line);

#endif
