// SPDX-License-Identifier: MIT
#ifndef HUGEALIGN_RUN_TMPFS_H
#define HUGEALIGN_RUN_TMPFS_H

#include "lib/stage/resolve.h"
#include "runtime/plan/options.h"

// What --tmpfs is to stage, beside the command.
struct tmpfs_request {
  const char **with;
  size_t with_count;
  struct identity user;
};

// Stages what it can, and says on stderr what it cannot. Returns whether all is as "require" wants.
bool stage_command(const char *command, const struct tmpfs_request *request,
                   const struct options *options);

#endif
