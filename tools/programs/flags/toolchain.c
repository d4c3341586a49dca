// SPDX-License-Identifier: MIT

#include "config.h"
#include "flags.h"
#include "lib/base/memory.h"
#include "lib/base/text.h"
#include "lib/cli/program.h"
#include "lib/proc/system.h"

#include <errno.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

// How many arguments at COMMAND would make a question write a file, or fail for the language.
static int unwanted_arguments(char *const *command) {
  static const char *const prefixes[] = {"-o", "-M", "-std="};
  static const char *const with_value[] = {"-o", "-MF", "-MT", "-MQ"};
  for (size_t i = 0; i < COUNT_OF(with_value); i++)
    if (strcmp(*command, with_value[i]) == 0 && command[1])
      return 2;
  for (size_t i = 0; i < COUNT_OF(prefixes); i++)
    if (strncmp(*command, prefixes[i], strlen(prefixes[i])) == 0)
      return 1;
  return 0;
}

static const char **question_arguments(char *const *command, const char *const *extra) {
  const char **arguments = NULL;
  size_t count = 0;
  for (int unwanted; *command; command += unwanted ? unwanted : 1)
    if (!(unwanted = unwanted_arguments(command)))
      APPEND(arguments, count, *command);
  do
    APPEND(arguments, count, *extra);
  while (*extra++);
  return scoped(arguments);
}

// Returns what the command prints on the descriptor WANTED. If it fails, its stderr is shown.
static const char *ask(char *const *command, int wanted, const char *const *extra) {
  FILE *output = tmpfile(), *errors = tmpfile();
  if (!output || !errors)
    die("cannot create a temporary file: %s", strerror(errno));
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, fileno(output), STDOUT_FILENO);
  posix_spawn_file_actions_adddup2(&actions, fileno(errors), STDERR_FILENO);
  char **arguments = (char **)question_arguments(command, extra);
  pid_t child;
  int error = posix_spawnp(&child, command[0], &actions, NULL, arguments, environ);
  posix_spawn_file_actions_destroy(&actions);
  if (error)
    die("cannot run %s: %s%s", command[0], strerror(error),
        strchr(command[0], ' ') ? ". Give its words separately" : "");

  int status;
  bool succeeded = waitpid(child, &status, 0) == child && status == 0;
  rewind(output);
  rewind(errors);
  const char *printed = read_stream(output), *complaints = read_stream(errors);
  if (!succeeded) {
    fputs(complaints, stderr);
    die("%s failed when run with %s", command[0], extra[0]);
  }
  return wanted == STDOUT_FILENO ? printed : complaints;
}

const char *target_mismatch(char *const *command) {
  const char *macros = ask(command, STDOUT_FILENO,
                           (const char *[]){"-dM", "-E", "-w", "-x", "c", "/dev/null", NULL});
  if (!strstr(macros, "#define __linux__ "))
    return "the target is not Linux";
  if (!strstr(macros, "#define __LP64__ "))
    return "the target is not 64-bit";
  if (!strstr(macros, "#define " TARGET_MACRO " "))
    return "this hugealign was built for " CPU ", and the target is another. Cross-build it first";
  return NULL;
}

const char *linker_version(char *const *command) {
  setenv("LC_ALL", "C", 1);
  return ask(command, STDOUT_FILENO, (const char *[]){"-Wl,--version", "-w", NULL});
}

struct link_kind kind_of_link(char *const *command) {
  struct link_kind kind = {.is_fixed = true, .is_dynamic_program = true};
  char *plan = copy_text(ask(command, STDERR_FILENO, (const char *[]){"-###", "-w", "-lc", NULL}));
  for (const char *word; (word = strsep(&plan, " \"\n"));) {
    bool is_shared = strcmp(word, "-shared") == 0;
    kind.is_fixed &= !is_shared && strcmp(word, "-pie") != 0;
    kind.is_dynamic_program &= !is_shared && strcmp(word, "-static") != 0;
  }
  return kind;
}
