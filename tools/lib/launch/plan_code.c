// SPDX-License-Identifier: MIT
//
// The plan for code: which files, and whether from a tmpfs or by a preloaded library.

#include "lib/base/text.h"
#include "lib/stage/advice.h"
#include "plan.h"
#include "runtime/entries/variables.h"
#include <stdlib.h>

// The first cause is the one that is reported.
static void blame_code(struct plan *plan, struct cause cause) {
  plan->parts[MEMORY_CODE].cause = first_cause(plan->parts[MEMORY_CODE].cause, cause);
}

static void blame_lack_of_code(struct plan *plan, const char *advice) {
  struct part *code = &plan->parts[MEMORY_CODE];
  if (!plan->files.count || count_with_fate(&plan->files, FATE_TOO_SMALL) < plan->files.count)
    return;
  for (size_t i = 0; i < plan->files.count && !code->cause.kind; i++) {
    const struct candidate *c = &plan->files.candidates[i];
    if (c->cause.kind == CAUSE_NEEDS_WIDEN)
      *code = (struct part){true, c->cause, c};
  }
  blame_code(plan, cause_with(CAUSE_NO_LARGE_FILE, .advice = advice));
}

static void add_libraries(struct plan *plan, struct file_list *files) {
  for (size_t i = 0, roots = files->count; i < roots; i++) {
    struct cause cause = add_libraries_of(files, files->paths[i], &plan->request.loader_user);
    if (cause.kind != CAUSE_LIBRARIES_UNKNOWN)
      blame_code(plan, cause);
    else if (plan->request.code == CODE_TMPFS)
      add_remark(plan, format("the libraries of %s are not staged: %s", files->paths[i],
                              cause_text(cause)));
  }
}

static void find_files(struct plan *plan, file_judge *judge, bool with_libraries) {
  const struct launch_request *request = &plan->request;
  struct file_list files = {0};
  for (size_t i = 0; i < request->with_count; i++)
    add_file_or_name(&files, named_file(request->with[i]));
  plan->named_count = files.count;
  if (plan->program)
    add_file_or_name(&files, plan->program);
  if (with_libraries && !request->has_all_files)
    add_libraries(plan, &files);
  judge_files(&plan->files, &files, judge, plan->words);
  free(files.paths);
}

static void plan_staging(struct plan *plan) {
  find_files(plan, judge_for_staging, true);
  if (is_to_mount(plan)) {
    if (plan->facts.is_privileged && needs_user_namespace())
      blame_code(plan, cause_with(CAUSE_WOULD_LOSE_PRIVILEGES, .file = plan->program));
    blame_code(plan, setting_against_staging(plan->options.force));
    blame_code(plan, memory_against_staging(&plan->files));
  }
  // The loader's own mappings get the staged pages. All else takes the library, which must then not
  // copy unless that was asked for.
  if (plan->options.widen || traits_of_all(&plan->options).copies) {
    blame_code(plan, find_library(CODE_LIBRARY, &plan->code_library));
    if (!chooses_methods(plan->words))
      plan->words = joined("file", ",", plan->words);
  }
  blame_first_file(plan);
  blame_lack_of_code(plan, "name the large programs and libraries that it starts with --with");
}

// Staging where that works, else the patcher, else a new link.
static const char *advice_without_library(const char *program, bool widen) {
  struct candidate c;
  judge_for_staging(&c, program, NULL);
  free_candidate(&c);
  if (c.planned_bytes && !widen) // under --tmpfs, "widen" takes the library too
    return "hugealign-run --tmpfs";
  const char *patching = patcher_line_for(program, widen || c.cause.kind == CAUSE_NEEDS_WIDEN);
  return patching ? patching : "link it with hugealign";
}

static void plan_preloading(struct plan *plan) {
  const struct stub *stub = &plan->facts.stub;
  enum cause_kind kind = plan->facts.loads_no_library;
  bool own_stub_acts = kind == CAUSE_STATIC && stub->present && !stub->is_manual;
  if (kind && !own_stub_acts)
    blame_code(plan,
               cause_with(stub->is_manual ? CAUSE_MANUAL_STUB : kind, .file = plan->program,
                          .advice = advice_without_library(plan->program, plan->options.widen)));

  // The library finds the command's libraries by itself. Asking the loader takes a millisecond, so
  // that is done only where it matters.
  find_files(plan, judge_for_preloading, false);
  if (plan->request.lists_libraries ||
      (plan->options.require && count_with_fate(&plan->files, FATE_TOO_SMALL))) {
    find_files(plan, judge_for_preloading, true);
    blame_lack_of_code(plan, "");
  }

  struct options options = options_of(stub, true, plan->words);
  struct cause cause = traits_of_all(&options).needs_thp
                           ? setting_against_thp(options.force, "use the option force")
                           : NO_CAUSE;
  // Even if the command loads no library, its children may.
  blame_code(plan, cause.kind ? cause : find_library(CODE_LIBRARY, &plan->code_library));
  plan->library_enforces_require = plan->options.require && !own_stub_acts;
}

void plan_code(struct plan *plan) {
  plan->parts[MEMORY_CODE].is_asked = plan->request.code != CODE_NONE;
  if (plan->request.code == CODE_TMPFS)
    plan_staging(plan);
  else if (plan->request.code == CODE_PRELOAD)
    plan_preloading(plan);
}
