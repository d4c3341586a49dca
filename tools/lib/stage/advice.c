// SPDX-License-Identifier: MIT

#include "advice.h"
#include "lib/base/text.h"
#include "lib/proc/system.h"
#include <fcntl.h>
#include <string.h>

static const char *words_if_chosen(file_judge *judge_file, const char *way, const char *path,
                                   bool widen) {
  struct candidate c;
  judge_file(&c, path, widen ? "widen" : NULL);
  free_candidate(&c);
  if (c.fate == FATE_LEFT_ALONE || !c.widened_bytes)
    return NULL;
  return joined(way, " ", widen || !c.planned_bytes ? "--options widen" : "");
}

const char *staging_words_for(const char *path, bool widen) {
  return words_if_chosen(judge_for_staging, "--tmpfs", path, widen);
}

const char *launcher_words_for(const char *path, bool widen, bool may_stage) {
  const char *words = may_stage ? staging_words_for(path, widen) : NULL;
  if (words)
    return words;
  struct elf_file file;
  bool loads_our_library =
      !open_elf(AT_FDCWD, path, &file).message && !cause_against_preloading(&file);
  close_elf(&file);
  return loads_our_library ? words_if_chosen(judge_for_preloading, "--code=preload", path, widen)
                           : NULL;
}

const char *launcher_line_for(const char *path, bool widen) {
  const char *words = launcher_words_for(path, widen, true);
  struct elf_file file;
  bool is_command = !open_elf(AT_FDCWD, path, &file).message && is_program(&file);
  close_elf(&file);
  // A bare name would be looked for in PATH.
  const char *word = shell_word(strchr(path, '/') ? path : format("./%s", path));
  if (!words || is_command)
    return words ? format("hugealign-run %s -- %s", words, word) : NULL;
  return staging_words_for(path, widen)
             ? format("hugealign-run %s --with %s -- COMMAND", words, word)
             : format("hugealign-run %s -- COMMAND", words);
}

const char *patcher_line_for(const char *path, bool widen) {
  struct elf_file file;
  bool is_refused = open_elf(AT_FDCWD, path, &file).message || refusal_to_patch(&file, thp_size());
  close_elf(&file);
  return is_refused ? NULL
                    : format("hugealign-patch%s -o OUTPUT -- %s", widen ? " --widen" : "",
                             shell_word(path));
}
