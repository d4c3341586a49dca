// SPDX-License-Identifier: MIT
#ifndef HUGEALIGN_PROC_PATH_H
#define HUGEALIGN_PROC_PATH_H

// From the name that a user typed to a file. Strings belong to the innermost scope.

#include <stdbool.h>

// The file that execvp will run, or null.
const char *find_in_path(const char *command);

// For an argument that may be a file or a program: the file NAME if there is one, else the program
// of that name in PATH, else NAME again. A folder does not hide a program.
const char *named_file(const char *name);

bool command_exists(const char *command);

// Why execvp finds no COMMAND to run.
const char *why_not_found(const char *command);

#endif
