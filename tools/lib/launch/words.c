// SPDX-License-Identifier: MIT
//
// What goes into HUGEALIGN, which every stub in the command and its children reads.

#include "lib/base/text.h"
#include "plan.h"
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>

static bool is_newer_than_the_first_stub(const char *words) {
  return word_unknown_to(&(struct stub){.names = NAMES_OF_0_1}, words);
}

// A stub complains at each start about a word that it does not know.
static const char *file_that_lacks(const struct file_list *files, const char *word) {
  const char *found = NULL;
  for (size_t i = 0; i < files->count && !found; i++) {
    struct elf_file file;
    if (!open_elf(AT_FDCWD, files->paths[i], &file).message) {
      struct stub stub = find_stub(&file);
      found = word_unknown_to(&stub, word) ? files->paths[i] : NULL;
    }
    close_elf(&file);
  }
  return found;
}

static struct file_list files_that_read_words(const struct plan *plan) {
  struct file_list files = {0};
  if (plan->program && add_file(&files, plan->program))
    add_libraries_of(&files, plan->program);
  for (size_t i = 0; i < plan->files.count; i++)
    add_file(&files, plan->files.candidates[i].path);
  return files;
}

// "require" is left out and not cancelled, which would also cancel what is built into a child. Only
// a static program's own stub can be told of it in no other way. "heap" has become --heap.
static bool is_for_the_launcher(const struct plan *plan, const char *word) {
  struct options options = options_from(word);
  return options.heap ||
         (options.require && (plan->code != CODE_PRELOAD || plan->library_enforces_require));
}

void plan_words(struct plan *plan) {
  if (!plan->words)
    return;
  struct file_list files = {0};
  if (is_newer_than_the_first_stub(plan->words))
    files = files_that_read_words(plan);
  char *rest = copy_text(plan->words);
  plan->words = "";
  for (const char *word; (word = strsep(&rest, ","));) {
    if (is_for_the_launcher(plan, word))
      continue;
    const char *old = is_newer_than_the_first_stub(word) ? file_that_lacks(&files, word) : NULL;
    if (old)
      add_remark(plan, format("the option %s is left out: the stub in %s is older. Link it again",
                              word, old));
    else
      plan->words = joined(plan->words, ",", word);
  }
  free(files.paths);
}
