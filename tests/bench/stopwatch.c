// SPDX-License-Identifier: MIT
//
// stopwatch REPEAT COMMAND...: prints the mean nanoseconds of a run, by the clock and on the CPU,
// then the smaps of the last run as it exits. Reading it is not timed.

#include <fcntl.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/ptrace.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

static char smaps[64 << 20];

static int64_t now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return time.tv_sec * 1000000000 + time.tv_nsec;
}

static int64_t cpu_time_of_children(void) {
  struct rusage usage;
  getrusage(RUSAGE_CHILDREN, &usage);
  return (usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) * 1000000000 +
         (usage.ru_utime.tv_usec + usage.ru_stime.tv_usec) * 1000;
}

static void read_smaps(pid_t pid) {
  char path[32];
  snprintf(path, sizeof path, "/proc/%d/smaps", pid);
  FILE *file = fopen(path, "r");
  if (file) {
    fread(smaps, 1, sizeof smaps - 1, file);
    fclose(file);
  }
}

static void start(char **command) {
  dup2(open("/dev/null", O_WRONLY), STDOUT_FILENO);
  // Set here, so that a peer's library is not loaded into the stopwatch.
  const char *preload = getenv("STOPWATCH_PRELOAD");
  if (preload)
    setenv("LD_PRELOAD", preload, 1);
  ptrace(PTRACE_TRACEME, 0, NULL, NULL);
  execv(*command, command);
  perror(*command);
  _exit(127);
}

static int64_t time_run(char **command, int wants_smaps) {
  int64_t started = now();
  pid_t child = fork();
  if (child == 0)
    start(command);
  int status;
  while (waitpid(child, &status, 0) == child && WIFSTOPPED(status)) {
    ptrace(PTRACE_SETOPTIONS, child, NULL, (long)PTRACE_O_TRACEEXIT);
    if (status >> 16 == PTRACE_EVENT_EXIT && wants_smaps) {
      int64_t paused = now();
      read_smaps(child);
      started += now() - paused;
    }
    // A SIGSTOP ends a turn, and if we get to see it, the next turn has begun.
    long stop = WSTOPSIG(status);
    ptrace(PTRACE_CONT, child, NULL, stop == SIGTRAP || stop == SIGSTOP ? 0 : stop);
  }
  if (status != 0) {
    fprintf(stderr, WIFEXITED(status) ? "exit status %d\n" : "signal %d\n",
            WIFEXITED(status) ? WEXITSTATUS(status) : WTERMSIG(status));
    exit(1);
  }
  return now() - started;
}

int main(int argc, char **argv) {
  int64_t repeat = argc > 2 ? strtol(argv[1], NULL, 10) : 0, total = 0;
  if (repeat < 1)
    return 2;
  for (int64_t left = repeat; left--;)
    total += time_run(argv + 2, left == 0);
  printf("%lld %lld\n%s", (long long)(total / repeat), (long long)(cpu_time_of_children() / repeat),
         smaps);
  return 0;
}
