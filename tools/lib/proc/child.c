// SPDX-License-Identifier: MIT

#include "child.h"
#include "lib/base/text.h"
#include "system.h"
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

const char *output_of_child(int (*work)(const void *argument), const void *argument) {
  int ends[2];
  if (pipe2(ends, O_CLOEXEC) != 0)
    return NULL;
  struct sigaction inherited, plain = {.sa_handler = SIG_DFL};
  sigaction(SIGCHLD, &plain, &inherited);
  fflush(NULL);
  pid_t child = fork();
  if (child == 0) {
    dup2(ends[1], STDOUT_FILENO);
    fcntl(STDOUT_FILENO, F_SETFD, 0); // if it was closed, the pipe is there already
    int status = work(argument);
    fflush(stdout);
    _exit(status);
  }
  close(ends[1]);
  const char *output = read_stream(fdopen(ends[0], "r"));
  int status = -1;
  if (child > 0)
    waitpid(child, &status, 0);
  // Setting the default action once more discards the signal, where it is blocked.
  sigaction(SIGCHLD, &plain, NULL);
  sigaction(SIGCHLD, &inherited, NULL);
  return status == 0 ? output : NULL;
}
