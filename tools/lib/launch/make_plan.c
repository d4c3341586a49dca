// SPDX-License-Identifier: MIT

#include "lib/base/text.h"
#include "lib/proc/system.h"
#include "plan.h"
#include <fcntl.h>
#include <limits.h>
#include <regex.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static bool is_asan_name(const char *name) {
  return strstr(name, "libasan.so") || strstr(name, "libclang_rt.asan");
}

static struct program_facts facts_of(const char *program) {
  struct elf_file file;
  struct program_facts facts = {0};
  if (!open_elf(AT_FDCWD, program, &file).message)
    facts = (struct program_facts){.loads_no_library = cause_against_preloading(&file),
                                   .uses_musl = uses_musl(&file),
                                   .uses_asan = needs_library(&file, is_asan_name),
                                   .stub = find_stub(&file)};
  facts.is_privileged = is_privileged(&file); // by its mode alone, if it cannot be read
  close_elf(&file);
  return facts;
}

static void resolve_command(struct plan *plan) {
  char resolved[PATH_MAX];
  const char *path = plan->request.command ? find_in_path(plan->request.command) : NULL;
  if (!path || access(path, F_OK) != 0)
    return;
  plan->path = path;
  const char *program = program_behind(path);
  plan->program = realpath(program, resolved) ? copy_text(resolved) : program;
  plan->facts = facts_of(plan->program);
}

// "require" is left out and not cancelled, which would also cancel what is built into a child. Only
// a static program's own stub can be told of it in no other way. "heap", "shared" and "pack" go to
// the data library, and take along any "no-" form that they override.
static bool is_for_the_launcher(const struct plan *plan, const char *word) {
  const char *plain = plain_options(word), *cleared = after_prefix(plain, "no-");
  struct options named = options_from(cleared ? cleared : plain);
  const struct options *final = &plan->options;
  if (cleared)
    return (named.heap && final->heap) || (named.shared && final->shared) ||
           (named.pack && final->pack);
  if (named.require)
    return plan->request.code != CODE_PRELOAD || plan->library_enforces_require;
  return needs_heap_code(&named);
}

// HUGEALIGN is read by every stub in the command and in its children.
static void keep_words_for_stubs(struct plan *plan) {
  char *rest = copy_text(plan->words);
  plan->words = "";
  for (const char *word; (word = strsep(&rest, ","));)
    if (!is_for_the_launcher(plan, word))
      plan->words = joined(plan->words, ",", word);
}

static bool has_line(const char *text, const char *pattern) {
  regex_t regex;
  if (regcomp(&regex, pattern, REG_EXTENDED | REG_NEWLINE | REG_NOSUB) != 0)
    return false;
  bool matches = regexec(&regex, text, 0, NULL, 0) == 0;
  regfree(&regex);
  return matches;
}

// An entry script often preloads an allocator, either always or where LD_PRELOAD is unset. One of
// the two libraries is then lost, and only the script's text can warn of that.
static void remark_on_script(struct plan *plan) {
  const char *text = read_start_of(plan->path, UINT16_MAX);
  if (text && after_prefix(text, "#!") && strstr(text, "LD_PRELOAD=") &&
      has_line(text, "^[^#]*LD_PRELOAD=") && !has_line(text, "[A-Za-z_]=[^;]*[$][{]?LD_PRELOAD"))
    add_remark(plan, format("%s sets LD_PRELOAD without keeping its value, so either its library "
                            "or ours may be lost. Start hugealign in the script's last line",
                            plan->path));
}

void make_plan(struct plan *plan, const struct launch_request *request) {
  *plan = (struct plan){.request = with_parts_decided(*request),
                        .options = options_from(request->words),
                        .words = request->words,
                        .files = {.huge = true, .directory_fd = -1}};
  resolve_command(plan);
  plan_code(plan);
  plan_data(plan);
  if (plan->words)
    keep_words_for_stubs(plan);
  if (plan->path && (plan->code_library || plan->data_library))
    remark_on_script(plan);
}
