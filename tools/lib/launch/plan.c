// SPDX-License-Identifier: MIT

#include "plan.h"
#include "config.h"
#include "lib/base/memory.h"
#include "lib/base/text.h"
#include "lib/cli/install.h"
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

const char *part_name(enum part_kind kind) {
  static const char *const names[] = {"code", "heap", "shared"};
  return names[kind];
}

void add_remark(struct plan *plan, const char *remark) {
  plan->remarks = with_one_more(plan->remarks, plan->remark_count, sizeof *plan->remarks);
  plan->remarks[plan->remark_count++] = remark;
}

struct hindrance find_library(const char *name, const char **path) {
  const char *found = look_for_own_file(format("tools/runtime/%s", name),
                                        format(LIBDIR_FROM_BINDIR "/hugealign/%s", name));
  if (!found || access(found, R_OK) != 0)
    return hindrance_on(HINDRANCE_LIBRARY_MISSING, (struct occasion){.file = name});
  if (strpbrk(found, ": "))
    return hindrance_on(HINDRANCE_LIBRARY_PATH, (struct occasion){.file = found});
  *path = found;
  return NO_HINDRANCE;
}

static void resolve_command(struct plan *plan, const char *command) {
  char resolved[PATH_MAX];
  const char *path = command ? find_in_path(command) : NULL;
  if (!path || access(path, F_OK) != 0)
    return;
  plan->path = path;
  const char *program = program_behind(path);
  plan->program = realpath(program, resolved) ? copy_text(resolved) : program;
}

void make_plan(struct plan *plan, const struct launch_request *request) {
  struct options options = DEFAULT_OPTIONS;
  options.heap = request->heap || options_from(request->words).pack;
  options.shared = request->shared;
  parse_options(&options, request->words, NULL);
  *plan = (struct plan){
      .code = options.off ? CODE_NONE : request->code,
      .heap = !options.heap   ? HEAP_NONE
              : request->heap ? request->heap
                              : HEAP_ALL,
      .words = request->words,
      .options = options,
      .files.directory_fd = -1,
  };
  plan->parts[CODE_PART].is_asked = plan->code != CODE_NONE;
  plan->parts[HEAP_PART].is_asked = plan->heap != HEAP_NONE;
  plan->parts[SHARED_PART].is_asked = options.shared;
  resolve_command(plan, request->command);
  plan_code(plan, request);
  plan_data(plan);
  plan_words(plan);
}

void free_plan(struct plan *plan) {
  free_staging(&plan->files);
  free(plan->remarks);
}

bool is_to_mount(const struct plan *plan) {
  const struct part *code = &plan->parts[CODE_PART];
  bool is_for_the_machine = !plan->files.count;
  return plan->code == CODE_TMPFS && (!code->hindrance.kind || code->file) &&
         (is_for_the_machine || count_with_fate(&plan->files, FATE_CHOSEN));
}

// What keeps all files from being staged outweighs what keeps one.
static void hinder_staging(struct plan *plan, struct hindrance hindrance) {
  if (hindrance.kind)
    plan->parts[CODE_PART] = (struct part){.is_asked = true, .hindrance = hindrance};
}

void rehearse_plan(struct plan *plan) {
  if (is_to_mount(plan))
    hinder_staging(plan, rehearse_staging(true));
  plan->enters_user_namespace = is_to_mount(plan) && needs_user_namespace();
}

void stage_by_plan(struct plan *plan) {
  if (!is_to_mount(plan))
    return;
  hinder_staging(plan, stage_chosen(&plan->files));
  blame_first_file(plan);
}

bool is_plan_met(const struct plan *plan) {
  for (int kind = 0; kind < PART_KINDS; kind++)
    if (plan->parts[kind].hindrance.kind)
      return false;
  return true;
}
