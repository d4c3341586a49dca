// SPDX-License-Identifier: MIT

#include "service.h"
#include "lib/base/text.h"
#include "lib/cli/program.h"
#include "lib/proc/collapsible.h"
#include "lib/proc/system.h"
#include <string.h>
#include <unistd.h>

bool find_record(const char *unit, struct enabled *enabled) {
  enum record_state state = read_enabled(unit, enabled);
  if (state == RECORD_OF_OTHER_VERSION)
    die("%s was enabled by another version of hugealign. Enable it again", unit);
  return state == RECORD_READ;
}

bool enters_service(const struct enabled *enabled) {
  return strcmp(enabled->code, "none") != 0 || enabled->shared ||
         options_from(enabled->options).pack;
}

// The heap is collapsed from outside. So the library leaves it alone, unless the kernel is too old
// for that. The option pack takes the library all the same.
void plan_inside(struct plan *plan, const struct enabled *enabled) {
  bool library_has_heap = enabled->heap && cause_against_collapsing().kind == CAUSE_KERNEL_TOO_OLD;
  make_plan(plan, &(struct launch_request){.code = code_argument(enabled->code),
                                           .heap = library_has_heap ? HEAP_ALL : HEAP_NONE,
                                           .shared = enabled->shared,
                                           .with = enabled->files,
                                           .with_count = enabled->file_count,
                                           .has_all_files = true,
                                           .lists_libraries = true,
                                           .words = enabled->options});
  if (library_has_heap || !plan->data_library)
    return;
  plan->data_words = joined(plan->data_words, ",", "no-heap");
  if (!enabled->shared && !plan->options.pack)
    plan->data_library = NULL;
}

bool preloads(const struct plan *plan) {
  return plan->code_library || plan->data_library || plan->request.code == CODE_PRELOAD ||
         plan->request.shared || plan->options.pack;
}

void need_root(const char *action) {
  if (geteuid() != 0)
    die("only root can %s a service. Anyone may use --print", action);
}

void refuse_foreign_drop_in(const char *unit) {
  const char *path = drop_in_path(unit);
  if (access(path, F_OK) == 0 && !strstr(read_text(path), RECORD_HEADING))
    die("%s was not written by hugealign-service. Remove or rename it, and run systemctl "
        "daemon-reload",
        path);
}
