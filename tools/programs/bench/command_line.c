// SPDX-License-Identifier: MIT
//
// The shortest command line of hugealign-run that gives a user what an arm had.

#include "bench.h"
#include "lib/base/text.h"
#include "lib/cli/arguments.h"
#include <stdlib.h>
#include <string.h>

void add_implied_files(struct file_list *list, const char *command) {
  const char *path = command ? find_in_path(command) : NULL;
  size_t before = list->count;
  if (path && add_file(list, program_behind(path)) && list->count > before)
    add_libraries_of(list, list->paths[before], &(struct identity){0});
}

static const char *staging_words(const struct bench *bench, const char *command) {
  struct file_list implied = {0};
  const char *words = " --tmpfs";
  add_implied_files(&implied, command);
  for (size_t i = 0; i < bench->files.count; i++) {
    if (!has_file(&implied, bench->files.paths[i])) {
      words = format("%s --with %s", words, shell_word(bench->files.paths[i]));
      add_implied_files(&implied, bench->files.paths[i]);
    }
  }
  free(implied.paths);
  return words;
}

// Whether a shell reads SCRIPT as one program and its arguments, before which others may stand.
static bool is_simple_command(const char *script) {
  return !strpbrk(script, ";&|()`\n") && strcspn(script, "=$'\"\\") >= strcspn(script, " ") &&
         find_in_path(format("%.*s", (int)strcspn(script, " "), script));
}

const char *command_line_for(const struct bench *bench, const struct arm *arm) {
  const struct request *request = &bench->request;
  const char *command = "", *program = request->command ? request->command[0] : NULL;
  for (char **word = request->command; word && *word; word++)
    command = joined(command, " ", shell_word(*word));
  if (request->server && is_simple_command(request->server)) {
    command = request->server;
    program = format("%.*s", (int)strcspn(command, " "), command);
  } else if (request->server) {
    command = format("sh -c %s", shell_word(request->server));
  }
  const char *code = " --options off";
  if (arm->parts & PART_CODE)
    code = bench->can_stage ? staging_words(bench, program) : " --options copy";
  return format("hugealign-run%s%s%s -- %s", code, arm->parts & PART_HEAP ? " --heap" : "",
                arm->parts & PART_SHARED ? " --shared" : "", command);
}
