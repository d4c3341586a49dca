// SPDX-License-Identifier: MIT
#ifndef HUGEALIGN_CHILD_H
#define HUGEALIGN_CHILD_H

// Brief work in a child process, for a program that goes on to exec the user's command. The command
// inherits neither a pending SIGCHLD nor another disposition of it.

struct child {
  int error;          // why it could not be started, or 0
  int status;         // as waitpid gives it; -1 if there was no child
  const char *output; // belongs to the innermost scope
};

// Runs WORK in a child whose standard output is a pipe, until that is closed and the child has
// ended.
struct child run_child(int (*work)(const void *argument), const void *argument);

// What such a child has written. Null if there was none, or its status is not 0.
const char *output_of_child(int (*work)(const void *argument), const void *argument);

#endif
