// SPDX-License-Identifier: MIT
#ifndef HUGEALIGN_BENCH_KEEPER_H
#define HUGEALIGN_BENCH_KEEPER_H

// A command under a keeper: a process that stages its files, adopts whatever it leaves behind, and
// ends all of that when it is dismissed, or when we die.

#include "lib/stage/resolve.h"

struct job {
  const char *const *words;
  const struct file_list *files; // to stage; may be null
  bool huge;
  size_t arm_number; // for HUGEALIGN_ARM
};

struct kept {
  pid_t keeper, group; // the command leads GROUP
  int report_fd, output_fd;
  bool has_ended;
  int status; // of the command, once it has
};

// The command is stopped just before it would start. Exits with a message if staging fails.
struct kept start_kept(const struct job *job);

// Lets it run until it ends, for SECONDS at most. Returns how long it ran.
double let_run(struct kept *kept, double seconds);
void hold(const struct kept *kept);

// Exits with a message that starts with TITLE and ends with its last output.
_Noreturn void give_up_on(const struct kept *kept, const char *title);

// Returns when none of its processes is left.
void dismiss(struct kept *kept);

// From now on, an exit or a signal dismisses all.
void dismiss_all_at_the_end(void);

#endif
