// SPDX-License-Identifier: MIT
#ifndef HUGEALIGN_REWRITE_PATCH_H
#define HUGEALIGN_REWRITE_PATCH_H

// Rewriting a linked file so that its code can be huge. hugealign-patch and hugealign-run use it:
//
//   prepare_patch   decides what the output will be, from the headers alone
//   write_patch     writes that, reads it back, and compares it with the input

#include "draft.h"

struct patch_request {
  uint64_t page_size;
  const char *options;               // null leaves those of an existing stub
  int widen, no_stub, keep_build_id; // flags, which getopt can set
};

struct patch {
  const struct elf_file *input;
  struct draft draft;
  struct stub old_stub;
  bool embeds_stub;
  const char *options;                     // of the output; null if it has no readable stub
  const char *old_build_id, *new_build_id; // in hex; null if there is none
};

// Decides what the output will be. free_draft() must follow. Returns null, or why it is refused.
const char *prepare_patch(const struct patch_request *request, const struct elf_file *input,
                          struct patch *patch);

// FD is an empty file, open for reading and writing. Returns null, or what went wrong.
const char *write_patch(const struct patch *patch, int fd);

// Why a file with STUB, which may be absent, cannot be given OPTIONS, which may be null. Else null.
const char *refusal_of_options(const char *options, const struct stub *stub);

// Why hugealign-patch would refuse INPUT, or null. For those who recommend it.
const char *refusal_to_patch(const struct elf_file *input, uint64_t page_size);

// The last step of prepare_patch().
void renew_build_id(const struct patch_request *request, struct patch *patch);

#endif
