// SPDX-License-Identifier: MIT

#include "keeper.h"
#include "lib/base/text.h"
#include "lib/proc/system.h"
#include "lib/stage/stage.h"
#include <fcntl.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#define HURRIED_GRACE_SECONDS 3 // after Ctrl-C or an error
#define KILL_SECONDS 10
#define NO_TIMEOUT (-1)

struct keeper {
  const struct job *job;
  pid_t command;
  int socket_fd, signal_fd;
  struct stream out, err;
  struct output *output;
  uint64_t deadline; // for the processes to end, once it is dismissed
};

static uint64_t in_seconds(double seconds) {
  return monotonic_ns() + (uint64_t)(seconds * 1e9);
}

static void drain_all(struct keeper *k, bool at_the_end) {
  drain(&k->out, k->output, at_the_end);
  drain(&k->err, k->output, at_the_end);
}

// REASON goes the way of the command's stderr, so that it is shown.
static _Noreturn void fail(struct keeper *k, const char *reason) {
  fprintf(stderr, "%s\n", reason);
  drain_all(k, true);
  _exit(KEEPER_FAILED);
}

// The pipe belongs to the user, who could not open /dev/stderr otherwise.
static void capture(struct keeper *k, struct stream *stream, int fd) {
  int ends[2];
  const struct identity *user = k->job->user;
  if (pipe2(ends, O_CLOEXEC) != 0 || fcntl(ends[0], F_SETFL, O_NONBLOCK) != 0 ||
      dup2(ends[1], fd) < 0 || (user->name && fchown(fd, user->uid, user->gid) != 0))
    fail(k, failure_text("make", "a pipe"));
  close(ends[1]);
  stream->fd = ends[0];
  stream->metric = k->job->metric;
}

static void redirect(struct keeper *k, const char *path, int flags, int fd) {
  if (dup2(open(path, flags | O_CLOEXEC), fd) < 0)
    fail(k, failure_text("open", path));
}

static void stage_files(struct keeper *k) {
  struct staging staging = {.huge = k->job->huge};
  judge_files(&staging, k->job->files, judge_for_staging, k->job->widen ? "widen" : NULL);
  struct cause cause = stage_chosen(&staging);
  if (cause.kind)
    fail(k, cause.message);
  for (struct candidate *c = staging.candidates; c < staging.candidates + staging.count; c++) {
    if (c->fate != FATE_STAGED)
      fail(k, format("%s cannot be staged: %s", c->path,
                     c->cause.kind ? c->cause.message : "it has changed"));
    if (staging.huge && c->huge_bytes < c->planned_bytes)
      fail(k, format("the copy of %s did not get all of its huge pages", c->path));
  }
}

static void set_up(struct keeper *k) {
  const struct job *job = k->job;
  capture(k, &k->err, STDERR_FILENO);
  redirect(k, job->input ? job->input : "/dev/null", O_RDONLY, STDIN_FILENO);
  if (job->keeps_stdout)
    capture(k, &k->out, STDOUT_FILENO);
  else
    redirect(k, "/dev/null", O_WRONLY, STDOUT_FILENO);
  if (job->files)
    stage_files(k);
}

static _Noreturn void become_the_command(const struct keeper *k, const sigset_t *mask) {
  const struct job *job = k->job;
  setpgid(0, 0);
  setenv("HUGEALIGN_ARM", format("%zu", job->arm_number), 1);
  signal(SIGINT, SIG_DFL);
  signal(SIGTERM, SIG_DFL);
  sigprocmask(SIG_SETMASK, mask, NULL);
  const char *error = job->becomes_the_user ? become(job->user) : NULL;
  char go;
  if (read(k->socket_fd, &go, 1) == 1 && !error)
    execvp(job->words[0], (char *const *)job->words);
  fprintf(stderr, "%s\n", error ? error : failure_text("run", job->words[0]));
  _exit(127);
}

// Returns whether any process is left.
static bool reap(struct keeper *k) {
  struct ending ending = {0};
  pid_t ended;
  while ((ended = wait4(-1, &ending.status, WNOHANG, &ending.usage)) > 0) {
    if (ended == k->command) {
      ending.ns = monotonic_ns();
      drain_all(k, true);
      send(k->socket_fd, &ending, sizeof ending, MSG_NOSIGNAL);
    }
  }
  return ended == 0;
}

// Waits for a signal or for output. Returns the signal, or 0.
static int attend(struct keeper *k, int timeout_ms) {
  struct pollfd fds[] = {{k->signal_fd, POLLIN, 0}, {k->out.fd, POLLIN, 0}, {k->err.fd, POLLIN, 0}};
  poll(fds, COUNT_OF(fds), timeout_ms);
  if (fds[1].revents || fds[2].revents)
    drain_all(k, false);
  struct signalfd_siginfo info;
  return fds[0].revents && read(k->signal_fd, &info, sizeof info) > 0 ? (int)info.ssi_signo : 0;
}

// Returns whether all processes have ended by the deadline, or by SOONER.
static bool await_family(struct keeper *k, uint64_t sooner) {
  while (reap(k)) {
    if (monotonic_ns() >= min_u64(k->deadline, sooner))
      return false;
    if (attend(k, 100) == SIGINT)
      k->deadline = min_u64(k->deadline, in_seconds(HURRIED_GRACE_SECONDS));
  }
  return true;
}

struct pids family_of(pid_t keeper) {
  struct pids family = {0};
  add_pid(&family, keeper, true);
  add_descendants(&family);
  memmove(family.list, family.list + 1, --family.count * sizeof *family.list);
  return family;
}

static void signal_family(int signal) {
  struct pids family = family_of(getpid());
  for (size_t i = 0; i < family.count; i++)
    kill(family.list[i].number, signal);
  free(family.list);
}

// Adds to HEEDING the processes that do not ignore SIGTERM. Returns whether any in it is still
// there.
static bool note_who_heeds(struct pids *heeding) {
  struct pids family = family_of(getpid());
  for (const struct pid *p = family.list; p < family.list + family.count; p++) {
    const char *ignored = line_value(read_text(format("/proc/%d/status", p->number)), "SigIgn:");
    if (ignored && !(strtoull(ignored, NULL, 16) >> (SIGTERM - 1) & 1))
      add_pid(heeding, p->number, false);
  }
  free(family.list);
  for (size_t i = 0; i < heeding->count; i++)
    if (kill(heeding->list[i].number, 0) == 0)
      return true;
  return false;
}

// A process that ignores SIGTERM may be waiting for one that heeds it, as PostgreSQL's checkpointer
// does. Once only such are left, more time is of no use. Returns whether all have ended.
static bool ask_to_end(struct keeper *k, double grace_seconds) {
  struct pids heeding = {0};
  note_who_heeds(&heeding);
  signal_family(SIGTERM);
  signal_family(SIGCONT);
  k->deadline = in_seconds(grace_seconds);
  bool have_ended = await_family(k, in_seconds(PROMPT_SECONDS)) ||
                    (note_who_heeds(&heeding) && await_family(k, UINT64_MAX));
  free(heeding.list);
  return have_ended;
}

static int end_family(struct keeper *k, double grace_seconds) {
  if (!reap(k) || ask_to_end(k, grace_seconds))
    return KEEPER_DONE;
  // One that runs as another user is beyond us.
  for (uint64_t deadline = in_seconds(KILL_SECONDS); reap(k) && monotonic_ns() < deadline;) {
    signal_family(SIGKILL);
    attend(k, 100);
  }
  return KEEPER_HAD_TO_KILL;
}

static int listen_for_signals(void) {
  sigset_t awaited;
  sigemptyset(&awaited);
  sigaddset(&awaited, SIGCHLD);
  sigaddset(&awaited, SIGTERM);
  sigaddset(&awaited, SIGINT);
  return signalfd(-1, &awaited, SFD_CLOEXEC);
}

void keep(const struct job *job, pid_t parent, int socket_fd, struct output *output,
          const sigset_t *mask) {
  struct keeper k = {
      .job = job, .socket_fd = socket_fd, .out.fd = -1, .err.fd = -1, .output = output};
  setsid();
  set_up(&k);
  prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0);
  prctl(PR_SET_PDEATHSIG, SIGINT, 0, 0, 0);
  if (getppid() != parent || (k.signal_fd = listen_for_signals()) < 0 || (k.command = fork()) < 0)
    fail(&k, failure_text("start", "a process"));
  if (k.command == 0)
    become_the_command(&k, mask);
  setpgid(k.command, k.command);
  send(socket_fd, &k.command, sizeof k.command, MSG_NOSIGNAL);
  int signal;
  while ((signal = attend(&k, NO_TIMEOUT)) != SIGTERM && signal != SIGINT)
    if (signal == SIGCHLD)
      reap(&k);
  _exit(end_family(&k, signal == SIGTERM ? job->grace_seconds : HURRIED_GRACE_SECONDS));
}
