// SPDX-License-Identifier: MIT
#ifndef HUGEALIGN_PATCH_PATCH_H
#define HUGEALIGN_PATCH_PATCH_H

#include "draft.h"

struct request {
  const char *input_path, *output_path;
  const char *options; // null leaves those of an existing stub
  uint64_t page_size;
  bool widen, in_place, no_stub, keep_build_id, force, dry_run, json;
};

struct patch {
  struct draft draft;
  struct stub old_stub;
  bool embeds_stub;
  const char *options;                     // of the output; null if it has no readable stub
  const char *old_build_id, *new_build_id; // in hex; null if there is none
};

// Decides what the output will be. free_draft() must follow. Returns null, or why it is refused.
const char *prepare_patch(const struct request *request, const struct elf_file *input,
                          struct patch *patch);

void renew_build_id(const struct request *request, struct patch *patch);

void print_report(const struct request *request, const struct patch *patch);

#endif
