// SPDX-License-Identifier: MIT
#ifndef HUGEALIGN_BENCH_REQUEST_H
#define HUGEALIGN_BENCH_REQUEST_H

// What the user asks for.

#include "lib/launch/identity.h"
#include "lib/stage/resolve.h"
#include "metric.h"

#define MAX_ADDED_ARMS 15

struct added_arm {
  const char *name;
  const char *prefix; // shell words in front of the command
};

struct bench_request {
  char **command;                                        // the words of COMMAND or of the server
  const char *server, *ready, *load, *prepare, *against; // for a shell; each may be null
  const char *input;                                     // a path, or null
  bool has_unread_input;                                 // our own stdin has, which no run gets
  struct metric metric;
  struct identity user;
  struct file_list files; // those of --with; the first run adds those that it maps
  struct added_arm added[MAX_ADDED_ARMS];
  size_t added_count;
  size_t rounds;         // or 0, to go by the budget
  double budget_seconds; // or 0 for none
  double timeout_seconds;
  bool in_turns, json;
};

// Exits with a message on misuse.
void read_request(int argc, char **argv, struct bench_request *request);

#endif
