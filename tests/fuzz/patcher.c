// SPDX-License-Identifier: MIT
//
// Any input may be refused. But one that is accepted must be written and pass its verification, and
// the output must be accepted too, and patch to itself.

#include "input.h"
#include "programs/patch/command.h"

#include <stdio.h>

static void fail_if(const char *error, const char *step) {
  if (error) {
    fprintf(stderr, "%s: %s\n", step, error);
    abort();
  }
}

// Takes over FD. Returns null and sets OUTPUT, or returns why the input is refused.
static const char *patch_file(int fd, const struct command *command, int *output) {
  struct elf_file input;
  struct patch patch = {0};
  const char *refusal = read_elf(fd, &input).message;
  if (!refusal)
    refusal = prepare_patch(&command->request, &input, &patch);
  if (!refusal) {
    *output = memfd_create("output", 0);
    fail_if(write_patch(&patch, *output), "an accepted input");
    print_report(command, &patch);
  }
  free_draft(&patch.draft);
  close_elf(&input);
  return refusal;
}

static bool have_same_contents(int a, int b) {
  static char bytes_a[1 << 16], bytes_b[sizeof bytes_a];
  for (off_t at = 0;; at += sizeof bytes_a) {
    ssize_t count = pread(a, bytes_a, sizeof bytes_a, at);
    if (count != pread(b, bytes_b, sizeof bytes_b, at) || count < 0 ||
        memcmp(bytes_a, bytes_b, count) != 0)
      return false;
    if (count == 0)
      return true;
  }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  struct scope scope = open_scope();
  struct command command = {
      .request = {.page_size = FUZZ_PAGE_SIZE, .widen = size & 2, .no_stub = (size & 6) == 4},
      .input_path = "in",
      .output_path = "out",
  };
  int once = -1, twice = -1;
  if (!patch_file(file_with(data, size), &command, &once)) {
    fail_if(patch_file(dup(once), &command, &twice), "our own output is refused");
    fail_if(have_same_contents(once, twice) ? NULL : "it differs", "a second patch");
    close(once);
    close(twice);
  }
  close_scope(scope);
  return 0;
}
