// SPDX-License-Identifier: MIT

#include "lib/base/text.h"
#include "lib/cli/program.h"
#include "lib/proc/system.h"
#include "run.h"
#include "runtime/data/settings.h"
#include "runtime/entries/variables.h"
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <unistd.h>

static void set_variable(const char *name, const char *value) {
  if (setenv(name, value, 1) != 0)
    die("cannot set %s: %s", name, strerror(errno));
}

// Appends ITEM to the colon-separated variable NAME, unless an item there has MARK in it.
static void add_to_list(const char *name, const char *item, const char *mark) {
  const char *list = getenv(name);
  if (!list || !strstr(list, mark))
    set_variable(name, joined(list ? list : "", ":", item));
}

// A 32-bit child would print an error for a library that it cannot load. So where link-platforms
// has made its folders, the path has ld.so's ${PLATFORM} in it, and such a child gets an empty
// library.
static void preload(const char *library) {
  const char *name = strrchr(library, '/'), *platform = (const char *)getauxval(AT_PLATFORM);
  const char *folder = format("%.*s", (int)(name - library), library);
  if (platform && access(format("%s/%s%s", folder, platform, name), R_OK) == 0)
    library = format("%s/${PLATFORM}%s", folder, name);
  add_to_list("LD_PRELOAD", library, name);
}

// AddressSanitizer refuses to start behind a preloaded library unless told otherwise. Our libraries
// tell it by __asan_default_options, which a program's own overrides. The variable would reach
// those too, but a test harness leaves its defaults out if that is set.
static void allow_asan(const struct plan *plan) {
  const char *inherited = getenv("ASAN_OPTIONS");
  if (plan->facts.uses_asan || (inherited && *inherited))
    add_to_list("ASAN_OPTIONS", ASAN_ANY_LINK_ORDER, "verify_asan_link_order=");
}

// With strict overcommit, a tmpfs is charged as it is touched, and a shortage is then a SIGBUS. An
// anonymous mapping would have been refused when it was made.
const char *provide_shared_tmpfs(void) {
  bool is_strict = number_in(read_text("/proc/sys/vm/overcommit_memory"), 0) == 2;
  int fd = is_strict ? -1 : open_huge_tmpfs();
  struct stat status;
  if (fd < 0 || fstat(fd, &status) != 0)
    return "";
  // The path is for children that have closed the descriptor.
  return format("tmpfs=%d:%" PRIu64 ",tmpfs-path=/proc/%d/fd/%d", fd, (uint64_t)status.st_dev,
                getpid(), fd);
}

// The settings come after those of a launcher above this one, so that the two add up. A seccomp
// filter that is installed later may kill for a call of ours, so the library is told how many there
// are now, and stays idle in a process that has inherited more.
static void set_data_variable(const char *words) {
  const char *inherited = getenv(DATA_VARIABLE);
  const char *filters = line_value(read_text("/proc/self/status"), "Seccomp_filters:");
  if (filters)
    words = format("%s,filters=%" PRIu64, words, number_in(filters, 0));
  set_variable(DATA_VARIABLE, joined(inherited ? inherited : "", ",", words));
}

void prepare_environment(const struct plan *plan) {
  if (plan->words)
    set_variable("HUGEALIGN", plan->words);
  if (plan->request.heap == HEAP_MALLOC)
    add_to_list("GLIBC_TUNABLES", "glibc.malloc.hugetlb=1", "glibc.malloc.hugetlb=");
  if (plan->library_enforces_require)
    set_variable(CODE_VARIABLE, REQUIRE_WORD);
  if (plan->data_library) {
    set_data_variable(plan->data_words);
    preload(plan->data_library);
  }
  if (plan->code_library)
    preload(plan->code_library);
  if (plan->data_library || plan->code_library)
    allow_asan(plan);
}
