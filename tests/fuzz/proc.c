// SPDX-License-Identifier: MIT

#include "input.h"
#include "lib/proc/process.h"
#include "lib/proc/system.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  struct scope scope = open_scope();
  struct process process = {.pagemap_fd = -1};
  FILE *smaps = fmemopen((void *)data, size, "r");
  if (smaps) {
    read_smaps(smaps, &process);
    fclose(smaps);
  }
  for (size_t i = 0; i < process.mapping_count; i++)
    if (mapping_from(&process, process.mappings[i].range.start) != i)
      abort();
  close_process(&process);

  const char *text = text_of(data, size);
  free_blocks(text, 9);
  chosen_word(text);
  number_in(line_value(text, "THP_enabled:"), 0);
  close_scope(scope);
  return 0;
}
