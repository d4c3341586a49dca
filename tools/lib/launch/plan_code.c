// SPDX-License-Identifier: MIT
//
// The plan for code: which files, by which way, and with which words for the stub.

#include "lib/base/memory.h"
#include "lib/base/text.h"
#include "lib/proc/system.h"
#include "lib/stage/advice.h"
#include "plan.h"
#include "runtime/entries/variables.h"
#include <fcntl.h>
#include <stdlib.h>

// Another way is worth a remark where it adds this share of the code.
#define NOTABLE_GAIN 0.1

static bool has_method_that(const struct options *options, bool copies, bool needs_thp) {
  for (unsigned i = 0; i < options->method_count; i++) {
    struct method_traits traits = traits_of(options->methods[i]);
    if (traits.copies == copies && traits.needs_thp == needs_thp)
      return true;
  }
  return false;
}

static void hinder_code(struct plan *plan, struct hindrance hindrance) {
  if (!plan->parts[CODE_PART].hindrance.kind)
    plan->parts[CODE_PART].hindrance = hindrance;
}

static void blame_file(struct plan *plan, const struct candidate *c, struct hindrance hindrance) {
  if (!plan->parts[CODE_PART].hindrance.kind)
    plan->parts[CODE_PART] = (struct part){true, hindrance, c};
}

void blame_first_file(struct plan *plan) {
  for (size_t i = 0; i < plan->files.count; i++) {
    const struct candidate *c = &plan->files.candidates[i];
    if (c->fate == FATE_LEFT_ALONE)
      blame_file(plan, c, c->hindrance);
    else if (c->fate == FATE_STAGED && c->huge_bytes < c->planned_bytes)
      blame_file(plan, c, hindrance_of(HINDRANCE_NO_FREE_HUGE_PAGE));
  }
}

static void blame_lack_of_code(struct plan *plan, const char *advice) {
  if (!plan->files.count || count_with_fate(&plan->files, FATE_TOO_SMALL) < plan->files.count)
    return;
  for (size_t i = 0; i < plan->files.count; i++) {
    const struct candidate *c = &plan->files.candidates[i];
    if (c->hindrance.kind == HINDRANCE_NEEDS_WIDEN)
      blame_file(plan, c, c->hindrance);
  }
  hinder_code(plan, hindrance_on(HINDRANCE_NO_LARGE_FILE, (struct occasion){.advice = advice}));
}

static void add_libraries(struct plan *plan, struct file_list *files) {
  for (size_t i = 0, roots = files->count; i < roots; i++) {
    struct hindrance hindrance = add_libraries_of(files, files->paths[i]);
    if (hindrance.kind != HINDRANCE_LIBRARIES_UNKNOWN)
      hinder_code(plan, hindrance);
    else if (plan->code == CODE_TMPFS)
      add_remark(plan, format("the libraries of %s are not staged: %s", files->paths[i],
                              hindrance_text(hindrance)));
  }
}

static void judge_files(struct plan *plan, const struct file_list *files) {
  free_staging(&plan->files);
  plan->files = (struct staging){.huge = true, .count = files->count, .directory_fd = -1};
  plan->files.candidates = allocated(calloc(files->count + 1, sizeof *plan->files.candidates));
  for (size_t i = 0; i < files->count; i++)
    (plan->code == CODE_TMPFS ? judge_for_staging : judge_for_preloading)(
        &plan->files.candidates[i], files->paths[i], plan->words);
}

static struct hindrance hindrance_to_user_namespace(const char *program) {
  if (!program || !needs_user_namespace())
    return NO_HINDRANCE;
  struct elf_file file;
  open_elf(AT_FDCWD, program, &file);
  bool privileged = is_privileged(&file); // by its mode alone, if it cannot be read
  close_elf(&file);
  return privileged
             ? hindrance_on(HINDRANCE_WOULD_LOSE_PRIVILEGES, (struct occasion){.file = program})
             : NO_HINDRANCE;
}

static void plan_staging(struct plan *plan, const struct launch_request *request) {
  if (!chooses_methods(plan->words))
    plan->words = joined("file", ",", plan->words ? plan->words : "");
  parse_options(&plan->options, plan->words, NULL);
  struct file_list files = {0};
  for (size_t i = 0; i < request->with_count; i++)
    add_file_or_name(&files, named_file(request->with[i]));
  plan->named_count = files.count;
  if (plan->program)
    add_file_or_name(&files, plan->program);
  add_libraries(plan, &files);
  judge_files(plan, &files);
  free(files.paths);

  if (is_to_mount(plan)) {
    hinder_code(plan, hindrance_to_user_namespace(plan->program));
    hinder_code(plan, setting_against_staging(plan->options.force));
    hinder_code(plan, memory_against_staging(&plan->files));
  }
  // The loader's own mappings get the staged pages. All else takes code inside the process.
  const struct options *options = &plan->options;
  if (options->widen || has_method_that(options, true, true) ||
      has_method_that(options, true, false))
    hinder_code(plan, find_library(CODE_LIBRARY, &plan->code_library));
  blame_first_file(plan);
  blame_lack_of_code(plan, "name the large programs and libraries that it starts with --with");
}

// The launcher's other way where it works, else the patcher, else a new link.
static const char *way_without_library(const char *program, bool widen) {
  // Under --tmpfs, "widen" too takes the library.
  struct candidate c;
  judge_for_staging(&c, program, NULL);
  free_candidate(&c);
  if (c.planned_bytes && !widen)
    return "hugealign-run --tmpfs";
  const char *patching =
      patcher_line_for(program, widen || c.hindrance.kind == HINDRANCE_NEEDS_WIDEN);
  return patching ? patching : "link it with hugealign";
}

// Returns whether the program loads no library, but has a stub of its own that takes our words.
static bool examine_program(struct plan *plan) {
  struct elf_file file;
  bool is_elf = !open_elf(AT_FDCWD, plan->program, &file).message;
  enum hindrance_kind kind =
      is_elf ? hindrance_to_preloading(&file, plan->program, NULL).kind : HINDRANCE_NONE;
  struct stub stub = is_elf ? find_stub(&file) : (struct stub){0};
  close_elf(&file);
  if (kind == HINDRANCE_STATIC && stub.present && !stub.is_manual)
    return true;
  if (kind) {
    struct occasion occasion = {.file = plan->program,
                                .advice = way_without_library(plan->program, plan->options.widen)};
    hinder_code(plan, hindrance_on(stub.is_manual ? HINDRANCE_MANUAL_STUB : kind, occasion));
  }
  return false;
}

static void remark_on_load_address(struct plan *plan, const struct candidate *preloaded) {
  if (preloaded->code_bytes < least_code_for(thp_size()))
    return;
  struct candidate staged;
  judge_for_staging(&staged, preloaded->path, plan->words);
  free_candidate(&staged);
  if (share(staged.planned_bytes, staged.code_bytes) -
          share(preloaded->planned_bytes, preloaded->code_bytes) <
      NOTABLE_GAIN)
    return;
  const char *patching = patcher_line_for(staged.path, plan->options.widen);
  add_remark(plan,
             format("%s loads at an unaligned address, so as little as %s of its code may be "
                    "huge. For %s, use: hugealign-run %s",
                    staged.path, percent_text(preloaded->planned_bytes, preloaded->code_bytes),
                    percent_text(staged.planned_bytes, staged.code_bytes),
                    joined(staging_words_for(staged.path, plan->options.widen), ", or ",
                           patching ? patching : "")));
}

// The library finds the command's libraries by itself. Asking the loader takes a millisecond, so
// that is done only where it matters.
static void judge_preloaded_files(struct plan *plan, const struct launch_request *request) {
  struct file_list files = {0};
  add_file_or_name(&files, plan->program);
  judge_files(plan, &files);
  if (request->lists_libraries ||
      (plan->options.require && plan->files.candidates->fate == FATE_TOO_SMALL)) {
    add_libraries(plan, &files);
    judge_files(plan, &files);
    blame_lack_of_code(plan, "");
  }
  free(files.paths);
}

static void plan_preloading(struct plan *plan, const struct launch_request *request) {
  bool has_own_stub = plan->program && examine_program(plan);
  if (plan->program)
    judge_preloaded_files(plan, request);
  const struct candidate *program = plan->program ? plan->files.candidates : NULL;
  struct options options = program ? options_for(program, plan->words) : plan->options;
  struct hindrance hindrance = has_method_that(&options, true, false)
                                   ? NO_HINDRANCE
                                   : setting_against_thp(options.force, "use the option force");
  // Even if the command loads no library, its children may.
  hinder_code(plan, hindrance.kind ? hindrance : find_library(CODE_LIBRARY, &plan->code_library));
  plan->library_enforces_require = plan->options.require && !has_own_stub;
  if (program && !has_own_stub && !plan->parts[CODE_PART].hindrance.kind)
    remark_on_load_address(plan, program);
}

void plan_code(struct plan *plan, const struct launch_request *request) {
  if (plan->code == CODE_TMPFS)
    plan_staging(plan, request);
  else if (plan->code == CODE_PRELOAD)
    plan_preloading(plan, request);
}
