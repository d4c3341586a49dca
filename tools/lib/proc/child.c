// SPDX-License-Identifier: MIT

#include "child.h"
#include "lib/base/text.h"
#include "system.h"
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

struct child run_child(int (*work)(const void *argument), const void *argument) {
  int ends[2];
  if (pipe2(ends, O_CLOEXEC) != 0)
    return (struct child){errno, -1, ""};
  struct sigaction inherited, plain = {.sa_handler = SIG_DFL};
  sigaction(SIGCHLD, &plain, &inherited);
  fflush(NULL);
  pid_t pid = fork();
  if (pid == 0) {
    dup2(ends[1], STDOUT_FILENO);
    fcntl(STDOUT_FILENO, F_SETFD, 0); // if it was closed, the pipe is there already
    int status = work(argument);
    fflush(stdout);
    _exit(status);
  }
  struct child child = {.error = pid < 0 ? errno : 0, .status = -1};
  close(ends[1]);
  child.output = read_stream(fdopen(ends[0], "r"));
  if (pid > 0)
    waitpid(pid, &child.status, 0);
  // Setting the default action once more discards the signal, where it is blocked.
  sigaction(SIGCHLD, &plain, NULL);
  sigaction(SIGCHLD, &inherited, NULL);
  return child;
}

const char *output_of_child(int (*work)(const void *argument), const void *argument) {
  struct child child = run_child(work, argument);
  return child.status == 0 ? child.output : NULL;
}
