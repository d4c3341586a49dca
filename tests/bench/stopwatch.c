// SPDX-License-Identifier: MIT
//
// stopwatch REPEAT COMMAND...: prints the mean nanoseconds and iTLB misses (-1 if the machine does
// not count them) of a run, then the smaps of the last run as it exits. Reading it is not timed.

#include <fcntl.h>
#include <linux/perf_event.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

static char smaps[64 << 20];

static int64_t now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return time.tv_sec * 1000000000 + time.tv_nsec;
}

static int count_misses(void) {
  struct perf_event_attr event = {.type = PERF_TYPE_HW_CACHE,
                                  .size = sizeof event,
                                  .inherit = 1,
                                  .exclude_kernel = 1,
                                  .config = PERF_COUNT_HW_CACHE_ITLB |
                                            PERF_COUNT_HW_CACHE_RESULT_MISS << 16};
  return (int)syscall(SYS_perf_event_open, &event, 0, -1, -1, PERF_FLAG_FD_CLOEXEC);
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
    ptrace(PTRACE_CONT, child, NULL, WSTOPSIG(status) == SIGTRAP ? 0L : WSTOPSIG(status));
  }
  if (status != 0)
    exit(1);
  return now() - started;
}

int main(int argc, char **argv) {
  int64_t repeat = argc > 2 ? strtol(argv[1], NULL, 10) : 0, total = 0, misses;
  if (repeat < 1)
    return 2;
  int counter = count_misses();
  for (int64_t left = repeat; left--;)
    total += time_run(argv + 2, left == 0);
  misses = read(counter, &misses, sizeof misses) == sizeof misses ? misses / repeat : -1;
  printf("%lld %lld\n%s", (long long)(total / repeat), (long long)misses, smaps);
  return 0;
}
