// SPDX-License-Identifier: MIT

#include "input.h"
#include "programs/check/report.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  struct scope scope = open_scope();
  struct elf_file file;
  if (!read_elf(file_with(data, size), &file).message) {
    struct policy policy = {
        .page_size = FUZZ_PAGE_SIZE, .min_coverage = size & 2 ? 50 : -1, .require_stub = true};
    struct verdict verdict = judge("input", &file, &policy, LARGE_FILES);
    const struct coverage *plan = &verdict.prediction.worst;
    if (plan->eligible_bytes > plan->code_bytes)
      abort();
    text_reporter.on_verdict(&verdict, &(struct presentation){.map = true});
    interpreter_of(&file);
  }
  close_elf(&file);
  close_scope(scope);
  return 0;
}
