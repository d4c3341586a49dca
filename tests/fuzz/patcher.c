// SPDX-License-Identifier: MIT
//
// Any input may be refused. An output that passes verification must patch to itself.

#include "input.h"
#include "patch/patch.h"

// Returns the verified output, or -1. CHANGED tells whether its headers differ from the input's.
static int patch_file(int fd, const struct request *request, bool *changed) {
  struct elf_file input;
  struct patch patch = {0};
  int output = memfd_create("output", 0);
  bool done = !read_elf(fd, &input).message && !prepare_patch(request, &input, &patch) &&
              !write_draft(&patch.draft, output) &&
              !verify_output(&patch.draft, output, patch.options);
  *changed = done && (patch.embeds_stub || patch.draft.code_moved);
  if (done)
    print_report(request, &patch);
  else
    close(output);
  free_draft(&patch.draft);
  close_elf(&input);
  return done ? output : -1;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  struct request request = {"in", "out", .page_size = FUZZ_PAGE_SIZE, .widen = size & 2,
                            .no_stub = (size & 6) == 4};
  bool changed;
  int once = patch_file(file_with(data, size), &request, &changed);
  int twice = once < 0 ? -1 : patch_file(once, &request, &changed);
  if (twice >= 0 && changed)
    abort();
  if (twice >= 0)
    close(twice);
  release_texts();
  return 0;
}
