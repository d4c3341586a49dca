// SPDX-License-Identifier: MIT

#include "data.h"
#include "environment.h"
#include "lib/base/text.h"
#include "lib/cli/program.h"
#include "lib/proc/cgroup.h"
#include "lib/proc/system.h"
#include "lib/stage/namespace.h"
#include "runtime/entries/variables.h"
#include <inttypes.h>
#include <sys/stat.h>

// With strict accounting, a tmpfs is charged as it is touched, and a shortage is then a SIGBUS. An
// anonymous mapping would have been refused when it was made.
static bool accounts_strictly(void) {
  return number_in(read_text("/proc/sys/vm/overcommit_memory"), 0) == 2;
}

static void prepare_shared_memory(bool force, uint64_t *settings) {
  struct hindrance hindrance = setting_against_staging(force);
  if (hindrance.cause) {
    complain("--shared has no effect: %s. Remedy: %s", hindrance.message, hindrance.remedy);
    return;
  }
  settings[DATA_SPARE] = memory_to_spare().bytes;
  struct stat status;
  int fd = accounts_strictly() ? -1 : open_huge_tmpfs();
  if (fd >= 0 && fstat(fd, &status) == 0) {
    settings[DATA_FD] = fd;
    settings[DATA_DEVICE] = status.st_dev;
  } else {
    complain("--shared cannot have a tmpfs of its own here, so shared memory is committed when it "
             "is mapped, up to %s in each process",
             size_text(settings[DATA_SPARE] / 2));
  }
}

void prepare_data(bool heap, bool shared, struct options options) {
  if (heap)
    add_to_list("GLIBC_TUNABLES", "glibc.malloc.hugetlb=1", "glibc.malloc.hugetlb=");
  if (!shared && !(heap && options.log))
    return;
  uint64_t settings[DATA_SETTING_COUNT] = {
      [DATA_BUDGET_MS] = options.budget_ms, [DATA_LOG] = options.log};
  if (shared)
    prepare_shared_memory(options.force, settings);
  const char *numbers = "";
  for (size_t i = 0; i < DATA_SETTING_COUNT; i++)
    numbers = joined(numbers, ",", format("%" PRIu64, settings[i]));
  set_variable(DATA_VARIABLE, numbers);
  preload("libhugealign-data.so");
}
