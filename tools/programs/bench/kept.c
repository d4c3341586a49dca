// SPDX-License-Identifier: MIT

#include "contest.h"
#include "keeper.h"
#include "lib/cli/program.h"
#include "lib/proc/system.h"
#include <errno.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

// Under --turns, each arm has a server and a load at once.
static volatile pid_t keepers[2 * MAX_ARMS];
static volatile sig_atomic_t is_interrupted;
static pid_t own_pid;

static void replace_keeper(pid_t old, pid_t new) {
  for (size_t i = 0; i < COUNT_OF(keepers); i++) {
    if (keepers[i] == old) {
      keepers[i] = new;
      return;
    }
  }
}

static void receive(struct kept *kept, void *message, size_t size) {
  kept->is_lost = recv(kept->socket_fd, message, size, MSG_WAITALL) != (ssize_t)size;
  kept->has_ended |= kept->is_lost;
}

struct kept start_kept(const struct job *job) {
  int ends[2];
  struct kept kept = {.output = mmap(NULL, sizeof *kept.output, PROT_READ | PROT_WRITE,
                                     MAP_SHARED | MAP_ANONYMOUS, -1, 0)};
  sigset_t all, mask;
  sigfillset(&all);
  sigprocmask(SIG_BLOCK, &all, &mask);
  fflush(NULL);
  if (kept.output == MAP_FAILED || socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0 ||
      (kept.keeper = fork()) < 0)
    die("cannot start a process: %s", strerror(errno));
  if (kept.keeper == 0)
    keep(job, own_pid, ends[1], kept.output, &mask);
  replace_keeper(0, kept.keeper);
  if (is_interrupted)
    kill(kept.keeper, SIGINT);
  sigprocmask(SIG_SETMASK, &mask, NULL);
  close(ends[1]);
  kept.socket_fd = ends[0];
  receive(&kept, &kept.group, sizeof kept.group);
  return kept;
}

static bool await_event(const struct kept *kept, short event, double seconds) {
  uint64_t ns = seconds > 0 ? (uint64_t)(seconds * 1e9) : 0;
  struct timespec timeout = {(time_t)(ns / 1000000000), (long)(ns % 1000000000)};
  return ppoll(&(struct pollfd){kept->socket_fd, event, 0}, 1, &timeout, NULL) > 0;
}

void let_run(struct kept *kept, double seconds) {
  if (kept->has_ended)
    return;
  if (!kept->has_started || kept->is_held)
    kept->counted_ns = monotonic_ns();
  if (!kept->has_started)
    send(kept->socket_fd, "", 1, MSG_NOSIGNAL);
  if (kept->is_held)
    kill(-kept->group, SIGCONT);
  kept->has_started = true;
  kept->is_held = false;
  uint64_t resumed_ns = kept->counted_ns;
  if ((kept->has_ended = await_event(kept, POLLIN, seconds)))
    receive(kept, &kept->ending, sizeof kept->ending);
  kept->counted_ns = kept->has_ended ? max_u64(kept->ending.ns, resumed_ns) : monotonic_ns();
  kept->seconds += (double)(kept->counted_ns - resumed_ns) / 1e9;
}

void hold(struct kept *kept) {
  kept->is_held = !kept->has_ended;
  if (kept->is_held)
    kill(-kept->group, SIGSTOP);
}

bool ask_to_leave(const struct kept *kept, double seconds) {
  kill(kept->keeper, SIGTERM);
  return await_event(kept, POLLRDHUP, seconds);
}

bool dismiss(struct kept *kept) {
  int status = 0;
  kill(kept->keeper, SIGTERM);
  waitpid(kept->keeper, &status, 0);
  replace_keeper(kept->keeper, 0);
  close(kept->socket_fd);
  munmap(kept->output, sizeof *kept->output);
  return WIFEXITED(status) && WEXITSTATUS(status) == KEEPER_HAD_TO_KILL;
}

static void hurry_all(void) {
  for (size_t i = 0; i < COUNT_OF(keepers) && getpid() == own_pid; i++)
    if (keepers[i])
      kill(keepers[i], SIGINT);
}

static void dismiss_all(void) {
  hurry_all();
  while (getpid() == own_pid && wait(NULL) > 0)
    continue;
}

void dismiss_all_and_die(int number) {
  dismiss_all();
  signal(number, SIG_DFL);
  raise(number);
}

// The keepers end their commands, and so whatever waits for one wakes up.
static void interrupt(int number) {
  if (is_interrupted)
    dismiss_all_and_die(number);
  is_interrupted = true;
  hurry_all();
}

void dismiss_all_at_the_end(void) {
  own_pid = getpid();
  atexit(dismiss_all);
  signal(SIGCHLD, SIG_DFL);
  signal(SIGINT, interrupt);
  signal(SIGTERM, dismiss_all_and_die);
}

bool was_interrupted(void) {
  return is_interrupted;
}
