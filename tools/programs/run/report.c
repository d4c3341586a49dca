// SPDX-License-Identifier: MIT

#include "lib/base/text.h"
#include "lib/cli/json.h"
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
  return c->fate == FATE_LEFT_ALONE || c == plan->parts[MEMORY_CODE].file ||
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
  const struct part *code = &plan->parts[MEMORY_CODE];
  for (size_t i = 0; plan->request.code == CODE_TMPFS && i < plan->files.count; i++)
    report_file(plan, &plan->files.candidates[i]);
  if (!code->cause.kind || (code->file && plan->request.code == CODE_TMPFS))
    return;
  complain("%s: %s",
           plan->request.code == CODE_TMPFS ? "nothing is staged" : "the code stays small",
           joined(code->file ? code->file->path : "", ": ", cause_text(code->cause)));
}

// What became of the memory, the library says when the program ends.
static void report_data(const struct plan *plan, enum memory kind) {
  const struct part *part = &plan->parts[kind];
  if (part->cause.kind)
    complain("--%s has no effect on this command: %s", memory_name(kind), cause_text(part->cause));
  else if (part->is_asked && plan->options.log)
    complain("--%s: %s", memory_name(kind),
             kind == MEMORY_HEAP && plan->request.heap == HEAP_MALLOC
                 ? "GLIBC_TUNABLES is set"
                 : "LD_PRELOAD is set, for the command and each child that inherits it");
}

void report_launch(const struct plan *plan) {
  report_code(plan);
  report_data(plan, MEMORY_HEAP);
  report_data(plan, MEMORY_SHARED);
  for (size_t i = 0; i < plan->remark_count; i++)
    complain("%s", plan->remarks[i]);
}

static bool is_chosen(const struct candidate *c) {
  return c->fate >= FATE_CHOSEN;
}

static const char *way_of(const struct plan *plan, enum memory kind) {
  if (!plan->parts[kind].is_asked)
    return "none";
  if (kind == MEMORY_CODE)
    return code_way_name(plan->request.code);
  return kind == MEMORY_HEAP && plan->request.heap == HEAP_MALLOC ? "malloc" : "all";
}

static void print_part(const struct plan *plan, enum memory kind) {
  const struct part *part = &plan->parts[kind];
  printf("%s: ", memory_name(kind));
  if (!part->is_asked)
    puts("not asked for");
  else if (!part->cause.kind)
    printf("%s (%s)\n", painted(GREEN, "yes"), way_of(plan, kind));
  else
    printf("%s (%s)\n  %s: %s\n", painted(RED, "no"), way_of(plan, kind), part->cause.name,
           printable(joined(part->file ? part->file->path : "", ": ", cause_text(part->cause))));
}

static void print_file(const struct candidate *c) {
  const char *note = c->fate == FATE_STAGED_BEFORE ? " (staged already)" : "";
  if (c->cause.kind)
    note = format(" (%s: %s)", is_chosen(c) ? "as it is" : "left out", c->cause.message);
  printf("%11s %7s %10s  %s%s\n", size_text(c->size), percent_text(c->plain_bytes, c->code_bytes),
         percent_text(c->widened_bytes, c->code_bytes), printable(c->path), printable(note));
}

void print_plan(const struct plan *plan) {
  printf("command: %s\n", printable(plan->path));
  for (int kind = 0; kind < MEMORY_COUNT; kind++)
    print_part(plan, kind);
  if (plan->files.count)
    printf("\n%11s %7s %10s  %s\n", "size", "huge", "with widen", "file");
  for (size_t i = 0; i < plan->files.count; i++)
    print_file(&plan->files.candidates[i]);
  for (size_t i = 0; i < plan->remark_count; i++)
    printf("%snote: %s\n", i ? "" : "\n", printable(plan->remarks[i]));
}

static json_t *with_cause(json_t *entry, struct cause cause) {
  json_object_set_new(entry, "cause", json_text(cause.name));
  json_object_set_new(entry, "message", json_text(cause.message));
  json_object_set_new(entry, "remedy",
                      json_text(cause.kind && *cause.remedy ? cause.remedy : NULL));
  return entry;
}

static json_t *part_as_json(const struct plan *plan, enum memory kind) {
  const struct part *part = &plan->parts[kind];
  return with_cause(json_pack("{s:s, s:b, s:o}", "way", way_of(plan, kind), "delivered",
                              part->is_asked && !part->cause.kind, "path",
                              json_text(part->file ? part->file->path : NULL)),
                    part->cause);
}

static json_t *file_as_json(const struct candidate *c) {
  return with_cause(json_pack("{s:o, s:o, s:o, s:f, s:f, s:b}", "path", json_text(c->path), "size",
                              json_count(c->size), "code_bytes", json_count(c->code_bytes),
                              "coverage", share(c->plain_bytes, c->code_bytes), "widened_coverage",
                              share(c->widened_bytes, c->code_bytes), "chosen", is_chosen(c)),
                    c->cause);
}

void print_plan_as_json(const struct plan *plan) {
  json_t *files = json_array(), *notes = json_array();
  for (size_t i = 0; i < plan->files.count; i++)
    json_array_append_new(files, file_as_json(&plan->files.candidates[i]));
  for (size_t i = 0; i < plan->remark_count; i++)
    json_array_append_new(notes, json_text(plan->remarks[i]));
  json_t *report =
      json_pack("{s:o, s:o, s:b}", "command", json_text(plan->path), "program",
                json_text(plan->program), "user_namespace", plan->enters_user_namespace);
  for (int kind = 0; kind < MEMORY_COUNT; kind++)
    json_object_set_new(report, memory_name(kind), part_as_json(plan, kind));
  json_object_set_new(report, "files", files);
  json_object_set_new(report, "notes", notes);
  print_json(report);
}
