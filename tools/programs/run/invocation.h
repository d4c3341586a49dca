// SPDX-License-Identifier: MIT
#ifndef HUGEALIGN_RUN_INVOCATION_H
#define HUGEALIGN_RUN_INVOCATION_H

#include "lib/launch/identity.h"
#include "lib/launch/request.h"

// As env has them.
enum { EXIT_CANCELED = 125, EXIT_CANNOT_RUN = 126, EXIT_NOT_FOUND = 127 };

struct invocation {
  struct launch_request request;
  bool names_a_way; // for the code, by a flag or by a method
  bool has_options; // as opposed to words that it has inherited
  struct identity user;
  bool is_dry_run, json;
  char **command;
};

// Exits on misuse.
void read_invocation(int argc, char **argv, struct invocation *invocation);

#endif
