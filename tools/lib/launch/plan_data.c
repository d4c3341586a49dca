// SPDX-License-Identifier: MIT
//
// The plan for heap and shared memory. Both take a library in the process.

#include "lib/base/text.h"
#include "lib/proc/system.h"
#include "plan.h"
#include "runtime/data/settings.h"
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

// The versions of glibc 2 that brought the tunable, and that made it act under "always".
enum { FIRST_WITH_TUNABLE = 35, FIRST_WITH_TUNABLE_UNDER_ALWAYS = 43 };

struct reach {
  struct hindrance library; // why the program loads none
  struct hindrance malloc;  // why its malloc is not glibc's
};

static struct reach reach_into(const char *program) {
  struct reach reach = {NO_HINDRANCE, NO_HINDRANCE};
  struct elf_file file = {.fd = -1};
  if (program && !open_elf(AT_FDCWD, program, &file).message) {
    reach.library = hindrance_to_preloading(&file, program, NULL);
    if (uses_musl(&file))
      reach.malloc = hindrance_on(HINDRANCE_MUSL, (struct occasion){.file = program});
  }
  close_elf(&file);
  return reach;
}

static struct hindrance first_of(struct hindrance first, struct hindrance second) {
  return first.kind ? first : second;
}

static struct hindrance hindrance_to_tunable(void) {
  char version[32] = "";
#ifdef _CS_GNU_LIBC_VERSION
  confstr(_CS_GNU_LIBC_VERSION, version, sizeof version);
#endif
  uint64_t minor = number_in(line_value(version, "glibc 2."), UINT64_MAX);
  const char *detail = NULL;
  if (minor < FIRST_WITH_TUNABLE)
    detail = format("%s does not exist yet", version);
  else if (minor < FIRST_WITH_TUNABLE_UNDER_ALWAYS && is_word(thp_enabled().word, "always"))
    detail = format("%s does nothing where transparent huge pages are set to always", version);
  return detail ? hindrance_on(HINDRANCE_TUNABLE_IDLE, (struct occasion){.detail = detail})
                : NO_HINDRANCE;
}

// A static program's glibc reads the tunable too.
static struct hindrance hindrance_to_heap(enum heap_way way, struct reach reach) {
  if (way == HEAP_ALL)
    return first_of(reach.library, reach.malloc);
  if (reach.library.kind == HINDRANCE_LOADS_NO_LIBRARY)
    return reach.library;
  return first_of(reach.malloc, hindrance_to_tunable());
}

void plan_data(struct plan *plan) {
  struct part *heap = &plan->parts[HEAP_PART], *shared = &plan->parts[SHARED_PART];
  if (!heap->is_asked && !shared->is_asked)
    return;
  if (heap->is_asked)
    heap->hindrance = setting_against_thp(false, "have the administrator set them to madvise");
  if (shared->is_asked)
    shared->hindrance = setting_against_staging(plan->options.force);

  // Even if the command loads no library, its children may.
  plan->treats_heap = plan->heap == HEAP_ALL && !heap->hindrance.kind;
  plan->treats_shared = shared->is_asked && !shared->hindrance.kind;
  struct hindrance missing = plan->treats_heap || plan->treats_shared
                                 ? find_library(DATA_LIBRARY, &plan->data_library)
                                 : NO_HINDRANCE;
  struct reach reach = reach_into(plan->program);
  reach.library = first_of(reach.library, missing);
  if (heap->is_asked)
    heap->hindrance = first_of(heap->hindrance, hindrance_to_heap(plan->heap, reach));
  if (shared->is_asked)
    shared->hindrance = first_of(shared->hindrance, reach.library);
  // Where no library gets in, the tunable may still reach a part of the heap.
  plan->sets_tunable = plan->heap == HEAP_MALLOC || (plan->treats_heap && reach.library.kind);
}
