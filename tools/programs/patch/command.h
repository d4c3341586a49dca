// SPDX-License-Identifier: MIT
#ifndef HUGEALIGN_PATCH_COMMAND_H
#define HUGEALIGN_PATCH_COMMAND_H

#include "lib/rewrite/patch.h"

// What the command line asks for.
struct command {
  struct patch_request request;
  const char *input_path, *output_path;
  const char *backup_path;     // null unless the original is kept
  int in_place, backup, force; // set by getopt
  bool dry_run, json;
};

#define BACKUP_SUFFIX ".orig"

void print_report(const struct command *command, const struct patch *patch);

#endif
