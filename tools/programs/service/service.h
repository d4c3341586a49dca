// SPDX-License-Identifier: MIT
#ifndef HUGEALIGN_SERVICE_SERVICE_H
#define HUGEALIGN_SERVICE_SERVICE_H

// The actions of hugealign-service, and what they share.

#include "lib/launch/plan.h"
#include "lib/proc/enabled.h"
#include "systemd.h"

struct command_line {
  const char *unit;      // as typed; null for all
  struct enabled wanted; // all but its files
  struct file_list with;
  bool only_prints, json;
};

// Each returns the exit status.
int enable_service(const struct command_line *line);
int disable_services(const struct command_line *line);
int check_service(const struct command_line *line);
int list_services(const struct command_line *line);

// What the companion runs. The unit is the companion itself.
int run_companion(const struct command_line *line);

// Returns false if nothing is enabled for UNIT. Exits if the record is of another version.
bool find_record(const char *unit, struct enabled *enabled);

// Whether it takes anything inside the service, and so a mount namespace.
bool enters_service(const struct enabled *enabled);

// The launcher's plan for that part of it. free_plan() must follow.
void plan_inside(struct plan *plan, const struct enabled *enabled);

// Whether PLAN preloads a library, or will once the machine allows huge pages.
bool preloads(const struct plan *plan);

void need_root(const char *action);
void refuse_foreign_drop_in(const char *unit);

#endif
