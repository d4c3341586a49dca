// SPDX-License-Identifier: MIT

#include "plan.h"
#include "lib/base/memory.h"
#include <stdlib.h>

void add_remark(struct plan *plan, const char *remark) {
  APPEND(plan->remarks, plan->remark_count, remark);
}

void free_plan(struct plan *plan) {
  free_staging(&plan->files);
  free(plan->remarks);
}

struct cause cause_against_all_code(const struct plan *plan) {
  const struct part *code = &plan->parts[MEMORY_CODE];
  return code->file || code->cause.kind == CAUSE_NO_LARGE_FILE ? NO_CAUSE : code->cause;
}

bool is_to_mount(const struct plan *plan) {
  bool is_for_the_machine = !plan->files.count;
  return plan->request.code == CODE_TMPFS && !cause_against_all_code(plan).kind &&
         (is_for_the_machine || count_with_fate(&plan->files, FATE_CHOSEN));
}

void blame_first_file(struct plan *plan) {
  struct part *code = &plan->parts[MEMORY_CODE];
  for (size_t i = 0; i < plan->files.count && !code->cause.kind; i++) {
    const struct candidate *c = &plan->files.candidates[i];
    if (c->fate == FATE_LEFT_ALONE)
      *code = (struct part){true, c->cause, c};
    else if (c->fate == FATE_STAGED && c->huge_bytes < c->planned_bytes)
      *code = (struct part){true, cause_of(CAUSE_NO_FREE_HUGE_PAGE), c};
  }
}

// What keeps all files from being staged outweighs what keeps one.
static void fail_staging(struct plan *plan, struct cause cause) {
  if (cause.kind)
    plan->parts[MEMORY_CODE] = (struct part){.is_asked = true, .cause = cause};
}

void rehearse_plan(struct plan *plan) {
  if (is_to_mount(plan))
    fail_staging(plan, rehearse_staging(true));
  plan->enters_user_namespace = is_to_mount(plan) && needs_user_namespace();
}

void stage_by_plan(struct plan *plan) {
  if (!is_to_mount(plan))
    return;
  fail_staging(plan, stage_chosen(&plan->files));
  blame_first_file(plan);
}

bool is_plan_met(const struct plan *plan) {
  for (int kind = 0; kind < MEMORY_COUNT; kind++)
    if (plan->parts[kind].cause.kind)
      return false;
  return true;
}
