// SPDX-License-Identifier: MIT

#include "asking.h"
#include "lib/base/text.h"
#include "lib/cli/json.h"
#include "lib/cli/program.h"
#include "lib/proc/child.h"
#include "words.h"
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

// It is brief, so Ctrl-C may wait for it.
static int exec_words(const void *argument) {
  char *const *words = argument;
  signal(SIGINT, SIG_IGN);
  execv(words[0], words);
  return 127;
}

static json_t *dry_run(const struct bench *bench, const struct file_list *files) {
  struct words words = {0};
  add_pair(&words, bench->launcher, "--dry-run");
  add_pair(&words, "--format=json", "--tmpfs");
  add_pair(&words, "--options", "widen");
  add_pair(&words, "--heap", "--shared");
  for (size_t i = 0; i < files->count; i++)
    add_pair(&words, "--with", files->paths[i]);
  if (bench->request.user.name)
    add_pair(&words, "--user", bench->request.user.name);
  add_pair(&words, "--", bench->request.command[0]);
  add_word(&words, NULL);
  const char *output = output_of_child(exec_words, words.list);
  free(words.list);
  json_t *plan = output ? json_loads(output, 0, NULL) : NULL;
  if (!plan)
    die("%s --dry-run gives no plan for %s", bench->launcher, bench->request.command[0]);
  return plan;
}

static const char *text_in(const json_t *object, const char *key) {
  const char *text = json_string_value(json_object_get(object, key));
  return text ? copy_text(text) : NULL;
}

static double number_at(const json_t *object, const char *key) {
  return json_number_value(json_object_get(object, key));
}

static bool has_cause(const json_t *entry, enum hindrance_kind kind) {
  const char *cause = text_in(entry, "cause");
  return cause && strcmp(cause, hindrance_of(kind).cause) == 0;
}

// What hinders one file, or the lack of any, is not against the part as a whole.
static const char *hindrance_to(const json_t *plan, const char *name) {
  const json_t *part = json_object_get(plan, name);
  const char *message = text_in(part, "message"), *remedy = text_in(part, "remedy");
  if (!message || text_in(part, "path") || has_cause(part, HINDRANCE_NO_LARGE_FILE))
    return NULL;
  return remedy ? format("%s. Remedy: %s", message, remedy) : message;
}

static struct planned_file file_of(const json_t *entry) {
  double code_bytes = number_at(entry, "code_bytes");
  return (struct planned_file){
      .path = text_in(entry, "path"),
      .is_large = !has_cause(entry, HINDRANCE_TOO_SMALL),
      .hindrance =
          json_is_true(json_object_get(entry, "chosen")) ? NULL : text_in(entry, "message"),
      .plain_bytes = code_bytes * number_at(entry, "coverage"),
      .widened_bytes = code_bytes * number_at(entry, "widened_coverage"),
  };
}

struct launcher_plan ask_launcher(const struct bench *bench, const struct file_list *files) {
  json_t *plan = dry_run(bench, files), *entries = json_object_get(plan, "files");
  struct launcher_plan answer = {
      .against_staging = hindrance_to(plan, "code"),
      .against_heap = hindrance_to(plan, "heap"),
      .against_shared = hindrance_to(plan, "shared"),
      .files = scoped(calloc(json_array_size(entries) + 1, sizeof *answer.files)),
      .file_count = json_array_size(entries),
  };
  for (size_t i = 0; i < answer.file_count; i++)
    answer.files[i] = file_of(json_array_get(entries, i));
  json_decref(plan);
  return answer;
}

bool is_in_plan(const struct launcher_plan *plan, const char *path) {
  for (size_t i = 0; i < plan->file_count; i++)
    if (strcmp(plan->files[i].path, path) == 0)
      return true;
  return false;
}
