// SPDX-License-Identifier: MIT

#include "run_perf.h"
#include "lib/base/memory.h"
#include "lib/base/text.h"
#include "lib/cli/program.h"
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static FILE *start_perf(const char *const *words, pid_t *child) {
  int ends[2];
  if (pipe2(ends, O_CLOEXEC) != 0)
    die("%s", failure_text("run", "perf"));
  signal(SIGCHLD, SIG_DFL); // if it is ignored, there is no status to wait for
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
  errno = posix_spawnp(child, "perf", &actions, NULL, (char *const *)words, environ);
  if (errno)
    die("%s. It is in the package linux-perf, or perf", failure_text("run", "perf"));
  posix_spawn_file_actions_destroy(&actions);
  close(ends[1]);
  return allocated(fdopen(ends[0], "r"));
}

void run_perf(const char *const *words, void (*take)(void *context, char *line), void *context) {
  pid_t child;
  FILE *output = start_perf(words, &child);
  char *line = NULL;
  for (size_t size = 0; getline(&line, &size, output) > 0;) {
    line[strcspn(line, "\n")] = '\0';
    take(context, line);
  }
  free(line);
  fclose(output);
  int status = -1;
  waitpid(child, &status, 0);
  if (status != 0)
    die("%s: perf %s cannot read it", words[3], words[1]);
}
