// SPDX-License-Identifier: MIT
#ifndef HUGEALIGN_SERVICE_SYSTEMD_H
#define HUGEALIGN_SERVICE_SYSTEMD_H

// A service of the system's service manager. All here belongs to the innermost scope.

#include "lib/proc/pids.h"
#include <time.h>

#define USER_UNIT_ADVICE "For a unit of systemctl --user, put hugealign-run in front of its command"

struct service {
  const char *name;       // in full, and never an alias
  const char *properties; // lines of KEY=VALUE
  bool is_template;
};

bool has_systemd(void);

// TYPED is whatever systemctl takes for one service, which need not exist. Exits if it is anything
// else, or if there is no systemd.
struct service find_service(const char *typed);

// The same for the full name of any unit but a template.
struct service show_unit(const char *name);

void refuse_unknown_service(const struct service *service);

// "" if it is not set.
const char *property(const struct service *service, const char *key);
bool property_is(const struct service *service, const char *key, const char *value);

// The program of the first ExecStart=, or null.
const char *program_started_by(const struct service *service);

// Whether its latest start came after TIME, which is by the wall clock.
bool has_started_since(const struct service *service, struct timespec time);

// SERVICE itself, or for a template its instances that are not inactive. Ends with a null name.
const struct service *instances_of(const struct service *service);

struct pids processes_of(const struct service *service);

// Runs a program with ARGUMENTS, which end with null. Returns its output, or null if it fails.
const char *output_of(const char *const *arguments);
#define SYSTEMCTL(...) output_of((const char *const[]){"systemctl", __VA_ARGS__, NULL})

void reload_systemd(void);

#endif
