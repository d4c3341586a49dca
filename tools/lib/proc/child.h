// SPDX-License-Identifier: MIT
#ifndef HUGEALIGN_CHILD_H
#define HUGEALIGN_CHILD_H

// Brief work in a child process, for a program that goes on to exec the user's command. The command
// inherits neither a pending SIGCHLD nor another disposition of it.

// Runs WORK in a child whose standard output is a pipe, and returns what it has written. The string
// belongs to the innermost scope. It is null if there is no child, or its status is not 0.
const char *output_of_child(int (*work)(const void *argument), const void *argument);

#endif
