// SPDX-License-Identifier: MIT
//
// The plan for heap and shared memory. Both take a library in the process.

#include "lib/base/text.h"
#include "lib/proc/system.h"
#include "plan.h"
#include "runtime/data/settings.h"
#include <inttypes.h>

// The versions of glibc 2 that brought the tunable, and that made it act under "always".
enum { FIRST_WITH_TUNABLE = 35, FIRST_WITH_TUNABLE_UNDER_ALWAYS = 43 };

static struct cause cause_against_tunable(void) {
  unsigned minor = glibc_minor_version();
  const char *detail = NULL;
  if (minor < FIRST_WITH_TUNABLE)
    detail = "does not exist yet";
  else if (minor < FIRST_WITH_TUNABLE_UNDER_ALWAYS && is_word(thp_enabled().word, "always"))
    detail = "does nothing where transparent huge pages are set to always";
  return detail ? cause_with(CAUSE_TUNABLE_IDLE, .detail = format("glibc 2.%u %s", minor, detail))
                : NO_CAUSE;
}

// LIBRARY is why the program loads none. A static program's glibc still reads the tunable.
static struct cause cause_against_heap(const struct plan *plan, struct cause library) {
  struct cause musl =
      cause_with(plan->facts.uses_musl ? CAUSE_MUSL : CAUSE_NONE, .file = plan->program);
  if (library.kind == CAUSE_STATIC)
    library.remedy = "run hugealign-collapse on the running process";
  if (plan->request.heap == HEAP_ALL || library.kind == CAUSE_SETUID)
    return first_cause(library, musl);
  return first_cause(musl, cause_against_tunable());
}

static const char *words_for_library(const struct options *options, bool heap, bool shared) {
  const char *words = format("%s%s%s%s%s%s", heap ? ",heap" : "", shared ? ",shared" : "",
                             options->pack ? ",pack" : "", options->log ? ",log" : "",
                             options->force ? ",force" : "",
                             options->has_spare ? format(",spare=%" PRIu64, options->spare) : "");
  return words + (*words == ',');
}

void plan_data(struct plan *plan) {
  struct part *heap = &plan->parts[MEMORY_HEAP], *shared = &plan->parts[MEMORY_SHARED];
  if ((heap->is_asked = plan->request.heap))
    heap->cause = setting_against_thp(false, "have the administrator set them to madvise");
  if ((shared->is_asked = plan->request.shared))
    shared->cause = setting_against_staging(plan->options.force);

  // Even if the command loads no library, its children may.
  bool preloads_heap = plan->request.heap == HEAP_ALL && !heap->cause.kind;
  bool preloads_shared = shared->is_asked && !shared->cause.kind;
  struct cause library = cause_with(plan->facts.loads_no_library, .file = plan->program);
  if (preloads_heap || preloads_shared)
    library = first_cause(library, find_library(DATA_LIBRARY, &plan->data_library));
  plan->data_words = words_for_library(&plan->options, preloads_heap, preloads_shared);
  plan->needs_shared_tmpfs = preloads_shared && plan->data_library;

  if (heap->is_asked)
    heap->cause = first_cause(heap->cause, cause_against_heap(plan, library));
  if (shared->is_asked)
    shared->cause = first_cause(shared->cause, library);
}
