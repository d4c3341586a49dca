// SPDX-License-Identifier: MIT
#ifndef HUGEALIGN_BENCH_KEEPER_H
#define HUGEALIGN_BENCH_KEEPER_H

// A keeper is the process above each command. It stages the command's files, takes in its output,
// adopts whatever it leaves behind, and ends all of that when it is dismissed, or when we die.
// keeper.c is that process, and kept.c is our side of it.

#include "lib/launch/identity.h"
#include "lib/proc/pids.h"
#include "lib/stage/resolve.h"
#include "output.h"
#include <signal.h>
#include <sys/resource.h>

struct job {
  const char *const *words;
  const struct file_list *files; // to stage; may be null
  bool huge, widen;
  size_t arm_number;           // for HUGEALIGN_ARM
  const char *input;           // a path, or null for none
  bool keeps_stdout;           // as well as stderr
  const struct metric *metric; // may be null
  const struct identity *user; // whom the command runs as
  bool becomes_the_user;       // and does not leave that to the launcher
  double grace_seconds;        // from SIGTERM to SIGKILL
};

// The keeper sends the command's process id over a socket, and this when the command has ended. The
// command waits for a byte from the other end before it starts.
struct ending {
  int status;
  uint64_t ns; // as monotonic_ns()
  struct rusage usage;
};

// SIGTERM dismisses the keeper, and SIGINT does so in a hurry. It exits with one of these.
enum { KEEPER_DONE, KEEPER_FAILED, KEEPER_HAD_TO_KILL };

// How long a process may take over SIGTERM before that is worth a word.
#define PROMPT_SECONDS 2

// The processes below KEEPER. The caller frees the list.
struct pids family_of(pid_t keeper);

// For a child of PARENT that has all signals blocked. The command gets MASK.
_Noreturn void keep(const struct job *job, pid_t parent, int socket_fd, struct output *output,
                    const sigset_t *mask);

// A command under a keeper, as we see it.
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

// Tells the keeper to end all processes. Returns whether it has within SECONDS.
bool ask_to_leave(const struct kept *kept, double seconds);

// Returns when none of its processes is left, and says whether that took SIGKILL.
bool dismiss(struct kept *kept);

// From now on, an exit or SIGTERM dismisses all. So does Ctrl-C, but the first one lets us go on.
void dismiss_all_at_the_end(void);

bool was_interrupted(void);

// Ends this process by the signal NUMBER, so that a shell's loop around it ends too.
void dismiss_all_and_die(int number);

#endif
