// SPDX-License-Identifier: MIT

#include "environment.h"
#include "lib/base/text.h"
#include "lib/cli/program.h"
#include "lib/proc/system.h"
#include "runtime/data/settings.h"
#include "runtime/entries/variables.h"
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static void set_variable(const char *name, const char *value) {
  if (setenv(name, value, 1) != 0)
    die("cannot set %s: %s", name, strerror(errno));
}

// Appends ITEM to the colon-separated variable NAME, unless an item there has MARK in it.
static void add_to_list(const char *name, const char *item, const char *mark) {
  const char *list = getenv(name);
  if (!list || !*list)
    set_variable(name, item);
  else if (!strstr(list, mark))
    set_variable(name, format("%s:%s", list, item));
}

// Behind those of a launcher above this one, so that the two add up.
static void add_words(const char *name, const char *words) {
  const char *inherited = getenv(name);
  if (*words)
    set_variable(name, joined(inherited ? inherited : "", ",", words));
}

static void preload(const char *library) {
  add_to_list("LD_PRELOAD", library, strrchr(library, '/'));
  // Otherwise AddressSanitizer refuses to start behind any preloaded library.
  add_to_list("ASAN_OPTIONS", ASAN_ANY_LINK_ORDER, "verify_asan_link_order=");
}

// With strict accounting, a tmpfs is charged as it is touched, and a shortage is then a SIGBUS. An
// anonymous mapping would have been refused when it was made.
static bool accounts_strictly(void) {
  return number_in(read_text("/proc/sys/vm/overcommit_memory"), 0) == 2;
}

const char *provide_shared_tmpfs(const struct plan *plan) {
  if (!plan->treats_shared || !plan->data_library)
    return "";
  struct stat status;
  int fd = accounts_strictly() ? -1 : open_huge_tmpfs();
  // The path is for children that have closed the descriptor.
  if (fd >= 0 && fstat(fd, &status) == 0)
    return format("tmpfs=%d:%" PRIu64 ",tmpfs-path=/proc/%d/fd/%d", fd, (uint64_t)status.st_dev,
                  getpid(), fd);
  return "";
}

// A seccomp filter that a process installs later may kill it for a call of ours. So the library is
// told how many there are now, and stays idle in a process that has inherited more.
static const char *data_words(const struct plan *plan) {
  const struct options *options = &plan->options;
  const char *filters = line_value(read_text("/proc/self/status"), "Seccomp_filters:");
  return format("budget=%" PRIu64 "%s%s%s%s%s%s%s", options->budget_ms,
                plan->treats_heap ? ",heap" : "", plan->treats_shared ? ",shared" : "",
                options->pack ? ",pack" : "", options->log ? ",log" : "",
                options->force ? ",force" : "",
                options->has_spare ? format(",spare=%" PRIu64, options->spare) : "",
                filters ? format(",filters=%" PRIu64, number_in(filters, 0)) : "");
}

void prepare_environment(const struct plan *plan, const char *tmpfs_words, const char *notice) {
  if (plan->words)
    set_variable("HUGEALIGN", plan->words);
  if (plan->sets_tunable)
    add_to_list("GLIBC_TUNABLES", "glibc.malloc.hugetlb=1", "glibc.malloc.hugetlb=");
  if (plan->data_library) {
    add_words(DATA_VARIABLE, joined(data_words(plan), ",", tmpfs_words));
    preload(plan->data_library);
  }
  if (plan->code_library) {
    add_words(CODE_VARIABLE,
              joined(plan->library_enforces_require ? REQUIRE_WORD : "", ",", notice));
    preload(plan->code_library);
  }
}
