// SPDX-License-Identifier: MIT

#include "keeper.h"
#include "family.h"
#include "lib/base/text.h"
#include "lib/cli/program.h"
#include "lib/proc/system.h"
#include "lib/stage/stage.h"
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#define GRACE_SECONDS 30        // for a server to shut down in
#define HURRIED_GRACE_SECONDS 3 // after Ctrl-C or an error
#define KILL_SECONDS 10
#define SHOWN_OUTPUT 2000

static volatile pid_t keepers[64];
static pid_t own_pid;

static bool stage_files(const struct job *job) {
  struct staging staging = {.huge = job->huge};
  choose_candidates(&staging, job->files);
  const char *error = stage_chosen(&staging).message;
  for (const struct candidate *c = staging.candidates;
       !error && c < staging.candidates + staging.count; c++) {
    if (c->fate != FATE_STAGED)
      error = format("%s cannot be staged: %s", c->path, c->remark ? c->remark : "it has changed");
    else if (job->huge && c->huge_bytes < c->prediction.from_file_bytes)
      error = format("the copy of %s did not get all of its huge pages", c->path);
  }
  if (error)
    fprintf(stderr, "%s\n", error);
  return !error;
}

static _Noreturn void become_the_command(const struct job *job, const sigset_t *mask) {
  setpgid(0, 0);
  setenv("HUGEALIGN_ARM", format("%zu", job->arm_number), 1);
  sigprocmask(SIG_SETMASK, mask, NULL);
  raise(SIGSTOP);
  execvp(job->words[0], (char *const *)job->words);
  perror(job->words[0]);
  _exit(127);
}

static void end_family(double grace_seconds, const sigset_t *awaited) {
  uint64_t deadline = monotonic_ns() + (uint64_t)(grace_seconds * 1e9);
  if (waitpid(-1, NULL, WNOHANG) < 0)
    return;
  signal_family(getpid(), SIGTERM);
  signal_family(getpid(), SIGCONT);
  for (pid_t ended; (ended = waitpid(-1, NULL, WNOHANG)) >= 0;) {
    if (monotonic_ns() >= deadline + KILL_SECONDS * UINT64_C(1000000000))
      return; // it runs as another user
    if (monotonic_ns() >= deadline)
      signal_family(getpid(), SIGKILL);
    if (!ended && sigtimedwait(awaited, NULL, &(struct timespec){0, 100000000}) == SIGINT)
      deadline = min_u64(deadline, monotonic_ns() + HURRIED_GRACE_SECONDS * UINT64_C(1000000000));
  }
}

static void report(int fd, int number) {
  if (write(fd, &number, sizeof number) < 0)
    raise(SIGINT);
}

// Reports the command's process id, and then its status. SIGTERM dismisses it, SIGINT in a hurry.
static _Noreturn void keep(const struct job *job, int report_fd, const sigset_t *mask) {
  sigset_t awaited;
  sigemptyset(&awaited);
  sigaddset(&awaited, SIGCHLD);
  sigaddset(&awaited, SIGTERM);
  sigaddset(&awaited, SIGINT);
  if (setsid() < 0 || (job->files && job->files->count && !stage_files(job)))
    _exit(1);
  prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0);
  prctl(PR_SET_PDEATHSIG, SIGINT, 0, 0, 0);
  pid_t command = getppid() == own_pid ? fork() : -1;
  if (command == 0)
    become_the_command(job, mask);
  int status, signal;
  if (command < 0 || waitpid(command, &status, WUNTRACED) != command)
    _exit(1);
  report(report_fd, command);
  while ((signal = sigwaitinfo(&awaited, NULL)) != SIGTERM && signal != SIGINT)
    for (pid_t ended; (ended = waitpid(-1, &status, WNOHANG)) > 0;)
      if (ended == command)
        report(report_fd, status);
  end_family(signal == SIGTERM ? GRACE_SECONDS : HURRIED_GRACE_SECONDS, &awaited);
  _exit(0);
}

static void replace_keeper(pid_t old, pid_t new) {
  for (size_t i = 0; i < COUNT_OF(keepers); i++) {
    if (keepers[i] == old) {
      keepers[i] = new;
      return;
    }
  }
}

struct kept start_kept(const struct job *job) {
  int ends[2];
  struct kept kept = {.output_fd = memfd_create("output", MFD_CLOEXEC)};
  sigset_t all, mask;
  sigfillset(&all);
  sigprocmask(SIG_BLOCK, &all, &mask);
  fflush(NULL);
  if (kept.output_fd < 0 || pipe2(ends, O_CLOEXEC) != 0 || (kept.keeper = fork()) < 0)
    die("cannot start a process: %s", strerror(errno));
  if (kept.keeper == 0) {
    dup2(open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO);
    dup2(open("/dev/null", O_WRONLY | O_CLOEXEC), STDOUT_FILENO);
    dup2(kept.output_fd, STDERR_FILENO);
    keep(job, ends[1], &mask);
  }
  replace_keeper(0, kept.keeper);
  sigprocmask(SIG_SETMASK, &mask, NULL);
  close(ends[1]);
  kept.report_fd = ends[0];
  if (read(kept.report_fd, &kept.group, sizeof kept.group) != sizeof kept.group)
    give_up_on(&kept, "a run could not be set up");
  return kept;
}

double let_run(struct kept *kept, double seconds) {
  uint64_t started = monotonic_ns(), limit = (uint64_t)(seconds * 1e9);
  struct timespec timeout = {(time_t)(limit / 1000000000), (long)(limit % 1000000000)};
  kill(-kept->group, SIGCONT);
  if (ppoll(&(struct pollfd){kept->report_fd, POLLIN, 0}, 1, &timeout, NULL) > 0) {
    kept->has_ended = true;
    if (read(kept->report_fd, &kept->status, sizeof kept->status) != sizeof kept->status)
      give_up_on(kept, "the process that keeps a run was killed");
  }
  return (double)(monotonic_ns() - started) / 1e9;
}

void hold(const struct kept *kept) {
  kill(-kept->group, SIGSTOP);
}

void give_up_on(const struct kept *kept, const char *title) {
  char tail[SHOWN_OUTPUT + 1] = "", *rest = tail;
  off_t size = lseek(kept->output_fd, 0, SEEK_END);
  bool has_output =
      pread(kept->output_fd, tail, SHOWN_OUTPUT, size > SHOWN_OUTPUT ? size - SHOWN_OUTPUT : 0) > 0;
  complain("%s%s", title, has_output ? ". It wrote:" : "");
  for (const char *line; (line = strsep(&rest, "\n"));)
    if (*line)
      fprintf(stderr, "  %s\n", printable(line));
  exit(EXIT_TROUBLE);
}

void dismiss(struct kept *kept) {
  kill(kept->keeper, SIGTERM);
  waitpid(kept->keeper, NULL, 0);
  replace_keeper(kept->keeper, 0);
  close(kept->report_fd);
  close(kept->output_fd);
}

static void dismiss_all(void) {
  for (size_t i = 0; i < COUNT_OF(keepers) && getpid() == own_pid; i++)
    if (keepers[i])
      kill(keepers[i], SIGINT);
  while (getpid() == own_pid && wait(NULL) > 0)
    continue;
}

static void dismiss_all_and_die(int number) {
  dismiss_all();
  signal(number, SIG_DFL);
  raise(number);
}

void dismiss_all_at_the_end(void) {
  own_pid = getpid();
  atexit(dismiss_all);
  signal(SIGCHLD, SIG_DFL);
  signal(SIGINT, dismiss_all_and_die);
  signal(SIGTERM, dismiss_all_and_die);
}
