// SPDX-License-Identifier: MIT
#ifndef HUGEALIGN_SERVICE_UNIT_H
#define HUGEALIGN_SERVICE_UNIT_H

// A unit of the system's service manager, as systemctl shows it.

#include "runtime/plan/basics.h"
#include <time.h>

#define USER_UNIT_ADVICE "For a unit of systemctl --user, put hugealign-run in front of its command"

struct unit {
  const char *name;       // in full, and never an alias
  const char *properties; // lines of KEY=VALUE
  bool is_template;
};

// TYPED is whatever systemctl takes for one service, which need not exist. Exits if it is anything
// else, or if there is no systemd.
struct unit find_unit(const char *typed);

void refuse_unknown_unit(const struct unit *unit);

// "" if it is not set.
const char *unit_property(const struct unit *unit, const char *key);

// The program of the first ExecStart=, or null.
const char *unit_command(const struct unit *unit);

// Whether its latest start came after TIME, which is by the wall clock.
bool has_started_since(const struct unit *unit, struct timespec time);

// These lists end with a null name and a 0, and belong to the innermost scope.

// UNIT itself, or for a template its active instances.
const struct unit *instances_of(const struct unit *unit);
const int *processes_of(const struct unit *unit);

// Runs systemctl with ARGUMENTS, which end with null. Returns its output, or null if it fails.
const char *systemctl(const char *const *arguments);
#define SYSTEMCTL(...) systemctl((const char *const[]){"systemctl", __VA_ARGS__, NULL})

#endif
