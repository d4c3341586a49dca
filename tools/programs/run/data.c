// SPDX-License-Identifier: MIT

#include "data.h"
#include "environment.h"
#include "lib/base/text.h"
#include "lib/cli/program.h"
#include "lib/proc/cgroup.h"
#include "lib/proc/system.h"
#include "lib/stage/namespace.h"
#include "runtime/data/settings.h"
#include <inttypes.h>
#include <stdlib.h>
#include <sys/stat.h>

// With strict accounting, a tmpfs is charged as it is touched, and a shortage is then a SIGBUS. An
// anonymous mapping would have been refused when it was made.
static bool accounts_strictly(void) {
  return number_in(read_text("/proc/sys/vm/overcommit_memory"), 0) == 2;
}

// Returns the words for the library, or none.
static const char *prepare_shared_memory(bool force) {
  struct hindrance hindrance = setting_against_staging(force);
  if (hindrance.cause) {
    complain("--shared has no effect: %s. Remedy: %s", hindrance.message, hindrance.remedy);
    return "";
  }
  uint64_t spare = memory_to_spare().bytes;
  const char *words = format(",shared,spare=%" PRIu64, spare);
  struct stat status;
  int fd = accounts_strictly() ? -1 : open_huge_tmpfs();
  if (fd >= 0 && fstat(fd, &status) == 0)
    return format("%s,tmpfs=%d:%" PRIu64, words, fd, (uint64_t)status.st_dev);
  complain("--shared cannot have a tmpfs of its own here, so shared memory is committed when it "
           "is mapped, up to %s in each process",
           size_text(spare / 2));
  return words;
}

void prepare_data(bool heap, bool shared, struct options options) {
  if (heap)
    add_to_list("GLIBC_TUNABLES", "glibc.malloc.hugetlb=1", "glibc.malloc.hugetlb=");
  if (!heap && !shared)
    return;
  const char *words = format("budget=%" PRIu64 "%s%s%s%s", options.budget_ms, heap ? ",heap" : "",
                             options.log ? ",log" : "", options.force ? ",force" : "",
                             shared ? prepare_shared_memory(options.force) : "");
  const char *inherited = getenv(DATA_VARIABLE);
  set_variable(DATA_VARIABLE, joined(inherited ? inherited : "", ",", words));
  preload(DATA_LIBRARY);
}
