// SPDX-License-Identifier: MIT
//
// An arm's command line. One list of words is both what is timed and what is printed.

#include "bench.h"
#include "lib/base/memory.h"
#include "lib/base/text.h"
#include <stdlib.h>
#include <string.h>

struct words {
  const char **list;
  size_t count;
};

static void add_word(struct words *words, const char *word) {
  APPEND(words->list, words->count, word);
}

static void add_pair(struct words *words, const char *first, const char *second) {
  add_word(words, first);
  add_word(words, second);
}

static bool launcher_finds(const struct bench *bench, const struct file_list *named,
                           const char *path) {
  struct plan plan;
  plan_for(bench, named, &plan);
  bool finds = false;
  for (size_t i = 0; i < plan.files.count; i++)
    finds |= strcmp(plan.files.candidates[i].path, path) == 0;
  free_plan(&plan);
  return finds;
}

// With a --with for each file that the launcher would not find by itself.
static void add_staging_flags(struct words *flags, const struct bench *bench,
                              const struct file_list *files) {
  struct file_list named = {0};
  add_word(flags, "--tmpfs");
  for (size_t i = 0; i < files->count; i++)
    if (!launcher_finds(bench, &named, files->paths[i]) && add_file(&named, files->paths[i]))
      add_pair(flags, "--with", files->paths[i]);
  free(named.paths);
}

// Only "off" silences a stub that the command has of its own. Without staging, only a copy leaves
// the other arms small. An added arm has the stub preloaded, for its own words to switch on.
static void add_code_flags(struct words *flags, const struct bench *bench, const struct arm *arm) {
  bool widens = arm->parts & PART_WIDEN;
  if (arm->prefix) {
    add_pair(flags, "--options", "file");
  } else if (!arm->parts || (!(arm->parts & PART_CODE) && bench->has_own_stub)) {
    add_pair(flags, "--options", "off");
  } else if (!(arm->parts & PART_CODE)) {
    add_word(flags, "--code=none");
  } else if (!bench->can_stage) {
    add_pair(flags, "--options", widens ? "copy,widen,budget=0" : "copy,budget=0");
  } else {
    add_staging_flags(flags, bench, files_to_stage(bench, arm));
    if (widens)
      add_pair(flags, "--options", "widen");
  }
}

void choose_flags(const struct bench *bench, struct arm *arm) {
  struct words flags = {0};
  add_code_flags(&flags, bench, arm);
  if (arm->parts & PART_HEAP)
    add_word(&flags, "--heap");
  if (arm->parts & PART_SHARED)
    add_word(&flags, "--shared");
  if (bench->request.user.name)
    add_pair(&flags, "--user", bench->request.user.name);
  add_pair(&flags, "--", NULL);
  arm->flags = scoped(flags.list);
}

// LIST ends with a null.
static void add_words(struct words *words, const char *const *list) {
  while (*list)
    add_word(words, *list++);
}

// A shell that runs the words that follow, behind PREFIX.
static void add_shell(struct words *words, const char *prefix) {
  add_pair(words, "/bin/sh", "-c");
  add_pair(words, format("%s \"$@\"", prefix), "sh");
}

// Where one arm needs a shell, all get one, so that its time cancels out.
const char *const *words_to_run(const struct bench *bench, const struct arm *arm) {
  const struct bench_request *request = &bench->request;
  struct words words = {0};
  if (request->against && arm < bench->arms + FIRST_TREATED) {
    add_pair(&words, "/bin/sh", "-c");
    add_word(&words, request->against);
  } else {
    if (!arm->prefix && (request->added_count || request->against))
      add_shell(&words, "");
    if (!request->against) {
      add_word(&words, bench->launcher);
      add_words(&words, arm->flags);
    }
    if (arm->prefix)
      add_shell(&words, joined(request->against ? "" : "export HUGEALIGN=off;", " ", arm->prefix));
    add_words(&words, (const char *const *)request->command);
  }
  add_word(&words, NULL);
  return scoped(words.list);
}

const char *command_line_for(const struct bench *bench, const struct arm *arm) {
  const char *line = bench->request.against ? "" : "hugealign-run";
  for (const char **flag = arm->flags; *flag && !bench->request.against; flag++)
    line = joined(line, " ", shell_word(*flag));
  for (char **word = bench->request.command; *word; word++)
    line = joined(line, " ", shell_word(*word));
  return line;
}
