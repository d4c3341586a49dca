// SPDX-License-Identifier: MIT

#include "runs.h"
#include "lib/base/memory.h"
#include "lib/base/text.h"
#include "lib/proc/system.h"
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <time.h>

#define READY_POLL_SECONDS 0.05

struct words {
  const char **list;
  size_t count;
};

static void add_word(struct words *words, const char *word) {
  words->list = with_one_more(words->list, words->count, sizeof *words->list);
  words->list[words->count++] = word;
}

static void add_script(struct words *words, const char *script) {
  add_word(words, "/bin/sh");
  add_word(words, "-c");
  add_word(words, script);
}

// Every arm goes through the same programs, so that their own time cancels out. "off" also silences
// a stub that the command has of its own. Without staging, only a copy leaves other arms small.
static void add_launcher(struct words *words, const struct bench *bench, const struct arm *arm) {
  add_word(words, bench->launcher);
  add_word(words, arm->parts & PART_CODE && !bench->can_stage ? "--options=copy,budget=0"
                                                              : "--options=off");
  if (arm->parts & PART_HEAP)
    add_word(words, "--heap");
  if (arm->parts & PART_SHARED)
    add_word(words, "--shared");
  add_word(words, "--");
  if (bench->request.added_count) {
    add_script(words, format("%s \"$@\"", arm->prefix ? arm->prefix : ""));
    add_word(words, "sh");
  }
}

static struct kept start_words(struct words *words, struct job job) {
  add_word(words, NULL);
  job.words = words->list;
  struct kept kept = start_kept(&job);
  free(words->list);
  return kept;
}

static struct kept start_treated(const struct bench *bench, const struct arm *arm) {
  struct words words = {0};
  add_launcher(&words, bench, arm);
  if (bench->request.server)
    add_script(&words, bench->request.server);
  for (char **word = bench->request.command; word && *word; word++)
    add_word(&words, *word);
  return start_words(&words, (struct job){.files = bench->can_stage ? &bench->files : NULL,
                                          .huge = arm->parts & PART_CODE,
                                          .arm_number = arm - bench->arms});
}

static struct kept start_client(const struct run *run, const char *script) {
  struct words words = {0};
  add_script(&words, script);
  return start_words(&words, (struct job){.arm_number = run->arm - run->bench->arms});
}

static void check_status(const struct run *run, const struct kept *kept, const char *role) {
  int status = kept->status;
  if (kept->has_ended && status != 0)
    give_up_on(kept,
               format("%s %s, in the arm %s", role,
                      WIFEXITED(status) ? format("exited with status %d", WEXITSTATUS(status))
                                        : format("was killed: %s", strsignal(WTERMSIG(status))),
                      run->arm->name));
}

static const char *too_long(const struct run *run, const char *what) {
  return format("%s within %g s, in the arm %s. --timeout allows more", what,
                run->bench->request.timeout_seconds, run->arm->name);
}

// The server's command may end with status 0 and leave a daemon.
static void watch_server(struct run *run, double seconds) {
  if (run->server.has_ended)
    nanosleep(&(struct timespec){0, (long)(seconds * 1e9)}, NULL);
  else
    let_run(&run->server, seconds);
  check_status(run, &run->server, "the server");
}

static void await_readiness(struct run *run) {
  double limit = run->bench->request.timeout_seconds;
  uint64_t started = monotonic_ns();
  for (bool is_ready = false; !is_ready;) {
    watch_server(run, READY_POLL_SECONDS);
    struct kept check = start_client(run, run->bench->request.ready);
    let_run(&check, limit);
    is_ready = check.has_ended && check.status == 0;
    if (check.has_ended && WIFEXITED(check.status) && WEXITSTATUS(check.status) >= 126)
      check_status(run, &check, "the command of --ready"); // the shell could not run it
    if (!is_ready && (double)(monotonic_ns() - started) / 1e9 > limit)
      give_up_on(&check, too_long(run, "the server was not ready"));
    dismiss(&check);
  }
}

struct run start_run(const struct bench *bench, const struct arm *arm) {
  struct run run = {.bench = bench, .arm = arm};
  if (!bench->request.server) {
    run.timed = start_treated(bench, arm);
    return run;
  }
  run.server = start_treated(bench, arm);
  await_readiness(&run);
  run.timed = start_client(&run, bench->request.load);
  return run;
}

bool advance(struct run *run, double seconds) {
  const struct request *request = &run->bench->request;
  double left = request->timeout_seconds - run->seconds;
  const char *role = request->server ? "the load" : "the command";
  run->seconds += let_run(&run->timed, seconds < left ? seconds : left);
  if (!run->timed.has_ended)
    hold(&run->timed);
  if (request->server && run->timed.has_ended)
    watch_server(run, 0);
  check_status(run, &run->timed, role);
  if (!run->timed.has_ended && run->seconds >= request->timeout_seconds)
    give_up_on(&run->timed, too_long(run, format("%s did not end", role)));
  return !run->timed.has_ended;
}

void finish_run(struct run *run) {
  dismiss(&run->timed);
  if (run->server.keeper)
    dismiss(&run->server);
}

pid_t treated_family(const struct run *run) {
  return run->server.keeper ? run->server.keeper : run->timed.keeper;
}
