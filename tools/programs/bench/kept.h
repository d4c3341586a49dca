// SPDX-License-Identifier: MIT
#ifndef HUGEALIGN_BENCH_KEPT_H
#define HUGEALIGN_BENCH_KEPT_H

// A command under a keeper, as we see it.

#include "keeper.h"

struct kept {
  pid_t keeper, group; // the command leads GROUP
  int socket_fd;
  struct output *output;
  bool has_started, is_held, has_ended;
  bool is_lost;        // the keeper could not set it up, or has gone
  uint64_t counted_ns; // until when SECONDS counts
  double seconds;      // for which it was not held
  struct ending ending;
};

// The command waits for let_run(). dismiss() must follow.
struct kept start_kept(const struct job *job);

// Starts or resumes it, and waits for it to end, for SECONDS at most.
void let_run(struct kept *kept, double seconds);

// Stops it by a signal, which makes some system calls fail. So only --turns may.
void hold(struct kept *kept);

// Leaves its processes only a few seconds to end in.
void hurry(const struct kept *kept);

// Tells the keeper to end all processes. Returns whether it has within SECONDS.
bool ask_to_leave(const struct kept *kept, double seconds);

// Returns when none of its processes is left, and says whether that took SIGKILL.
bool dismiss(struct kept *kept);

// From now on, an exit or SIGTERM dismisses all. So does Ctrl-C, but the first one lets us go on.
void dismiss_all_at_the_end(void);

bool was_interrupted(void);

// Ends this process as Ctrl-C would have, so that a shell's loop around it ends too.
void die_of_interruption(void);

#endif
