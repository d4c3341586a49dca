// SPDX-License-Identifier: MIT
#ifndef HUGEALIGN_ORDER_H
#define HUGEALIGN_ORDER_H

#include "lib/elf/functions.h"
#include "lib/rewrite/patch.h"

// A program or library, and where recordings have found it running.
struct profile {
  const char *path;
  struct elf_file file;
  struct patch realigned; // as hugealign-run --tmpfs would stage it; its draft may be empty
  struct functions functions;
  bool *is_hot; // by the index of a function's first name
  uint64_t samples;
};

// Exits with a message unless the recording at PATH is of this very build.
void add_recording(struct profile *profile, const char *path);

#endif
