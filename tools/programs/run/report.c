// SPDX-License-Identifier: MIT

#include "lib/base/text.h"
#include "lib/cli/program.h"
#include "run.h"

static void report_staged(const struct candidate *c, bool log) {
  if (c->cause.kind)
    complain("%s is staged as it is, because %s", c->path, c->cause.message);
  if (log || c->huge_bytes < c->planned_bytes)
    complain("%s: %s of %s of code is staged on huge pages", c->path,
             percent_text(c->huge_bytes, c->code_bytes), size_text(c->code_bytes));
}

// A small file may have been named for its libraries, so that is no fault.
static bool is_worth_a_line(const struct plan *plan, const struct candidate *c) {
  bool is_named = c < plan->files.candidates + plan->named_count;
  bool needs_widen = c->cause.kind == CAUSE_NEEDS_WIDEN;
  return c->fate == FATE_LEFT_ALONE || c == plan->parts[CODE_PART].file ||
         (plan->options.log ? is_named || needs_widen : is_named && needs_widen);
}

static void report_file(const struct plan *plan, const struct candidate *c) {
  if (c->fate == FATE_STAGED)
    report_staged(c, plan->options.log);
  else if (c->fate == FATE_STAGED_BEFORE && plan->options.log)
    complain("%s is staged already", c->path);
  else if (c->fate < FATE_CHOSEN && is_worth_a_line(plan, c))
    complain("%s is not staged: %s", c->path, cause_text(c->cause));
}

static void report_code(const struct plan *plan) {
  const struct part *code = &plan->parts[CODE_PART];
  for (size_t i = 0; plan->request.code == CODE_TMPFS && i < plan->files.count; i++)
    report_file(plan, &plan->files.candidates[i]);
  if (!code->cause.kind || (code->file && plan->request.code == CODE_TMPFS))
    return;
  complain("%s: %s",
           plan->request.code == CODE_TMPFS ? "nothing is staged" : "the code stays small",
           joined(code->file ? code->file->path : "", ": ", cause_text(code->cause)));
}

// What became of the memory, the library says when the program ends.
static void report_data(const struct plan *plan, enum part_kind kind) {
  const struct part *part = &plan->parts[kind];
  if (part->cause.kind)
    complain("--%s has no effect on this command: %s", part_name(kind), cause_text(part->cause));
  else if (part->is_asked && plan->options.log)
    complain("--%s: %s", part_name(kind),
             kind == HEAP_PART && plan->request.heap == HEAP_MALLOC
                 ? "GLIBC_TUNABLES is set"
                 : "LD_PRELOAD is set. Only a process that inherits it gets huge pages");
}

void report_launch(const struct plan *plan) {
  report_code(plan);
  report_data(plan, HEAP_PART);
  report_data(plan, SHARED_PART);
  for (size_t i = 0; i < plan->remark_count; i++)
    complain("%s", plan->remarks[i]);
}
