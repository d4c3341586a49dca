// SPDX-License-Identifier: MIT

#include "bench.h"
#include "lib/base/text.h"
#include "lib/cli/program.h"
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>

#define READY_POLL_SECONDS 0.05
#define SLOW_START_SECONDS 3
#define GRACE_SECONDS 30 // for a server to shut down in

// Once waiting has proved useless, it is not repeated for every run.
static double grace_for(const struct manners *manners) {
  return manners->needs_killing ? 0 : GRACE_SECONDS;
}

static struct job untimed_job_of(const struct run *run) {
  return (struct job){.arm_number = run->arm - run->bench->arms,
                      .user = &run->bench->request.user,
                      .becomes_the_user = true,
                      .keeps_stdout = true,
                      .grace_seconds = GRACE_SECONDS};
}

// Its stdout is only read where that is needed, since a pipe slows a filter down.
static struct job timed_job_of(const struct run *run) {
  const struct bench_request *request = &run->bench->request;
  struct job job = untimed_job_of(run);
  job.input = request->input;
  job.metric = request->metric.pattern ? &request->metric : NULL;
  job.keeps_stdout = job.metric;
  job.grace_seconds = grace_for(&run->bench->leftovers);
  return job;
}

static struct kept start_script(const char *script, struct job job) {
  const char *words[] = {"/bin/sh", "-c", script, NULL};
  job.words = words;
  return start_kept(&job);
}

static struct kept start_in_arm(struct run *run, struct job job) {
  const struct bench *bench = run->bench;
  job.words = words_to_run(bench, run->arm);
  job.becomes_the_user = bench->request.against;
  job.files = files_to_stage(bench, run->arm);
  job.huge = run->arm->parts & PART_CODE;
  job.widen = !job.huge || run->arm->parts & PART_WIDEN;
  uint64_t started = monotonic_ns();
  struct kept kept = start_kept(&job);
  run->staging_seconds = seconds_since(started);
  return kept;
}

// The first failure is the one to report.
static void fail(struct run *run, const char *title, const char *output) {
  if (!run->failure)
    run->failure = format("%s, in the arm %s.%s%s", title, printable(run->arm->name),
                          *output ? " " : "\n", output);
}

static void check_status(struct run *run, const struct kept *kept, const char *role) {
  int status = kept->ending.status;
  if (!kept->is_lost && status == 0)
    return;
  const char *fate = kept->is_lost       ? "could not be set up, or lost the process above it"
                     : WIFEXITED(status) ? format("exited with status %d", WEXITSTATUS(status))
                                         : format("was killed: %s", strsignal(WTERMSIG(status)));
  fail(run, format("%s %s", role, fate), last_words("It", kept->output));
}

static const char *too_long(const struct run *run, const char *what) {
  return format("%s within %g s (--timeout allows more)", what,
                run->bench->request.timeout_seconds);
}

static void check_progress(struct run *run, const struct kept *kept, const char *role) {
  check_status(run, kept, role);
  if (!kept->has_ended && kept->seconds >= run->bench->request.timeout_seconds)
    fail(run, too_long(run, format("%s did not end", role)), last_words("It", kept->output));
}

static void prepare(struct run *run) {
  const struct bench_request *request = &run->bench->request;
  struct kept kept = start_script(request->prepare, untimed_job_of(run));
  while (!kept.has_ended && kept.seconds < request->timeout_seconds)
    let_run(&kept, request->timeout_seconds - kept.seconds);
  check_progress(run, &kept, "the command of --prepare");
  dismiss(&kept);
}

// The server's command may end with status 0 and leave a daemon.
static void watch_server(struct run *run, double seconds) {
  if (run->server.has_ended)
    nanosleep(&(struct timespec){0, (long)(seconds * 1e9)}, NULL);
  let_run(&run->server, seconds);
  check_status(run, &run->server, "the server");
}

static bool has_vanished(const struct kept *server) {
  struct pids left = family_of(server->keeper);
  free(left.list);
  return server->has_ended && !left.count;
}

// Says once why the wait goes on, or fails the run if it is in vain.
static void judge_the_wait(struct run *run, const struct kept *check, uint64_t started_ns) {
  const char *output = format("%s%s", last_words("The server", run->server.output),
                              last_words("The command of --ready", check->output));
  double waited = seconds_since(started_ns), limit = run->bench->request.timeout_seconds;
  if (waited > limit) {
    fail(run, too_long(run, "the server was not ready"), output);
  } else if (has_vanished(&run->server)) {
    fail(run, "the server was not ready, and has no process left", output);
  } else if (waited > SLOW_START_SECONDS && !run->bench->server.starts_slowly) {
    complain("the server is not ready after %.0f s. It has until --timeout, %g s", waited, limit);
    fputs(output, stderr);
    run->bench->server.starts_slowly = true;
  }
}

static bool is_ready(struct run *run, uint64_t started_ns) {
  struct kept check = start_script(run->bench->request.ready, untimed_job_of(run));
  bool has_succeeded = false;
  while (!check.has_ended && !run->failure) {
    let_run(&check, SLOW_START_SECONDS / 3.0);
    int status = check.ending.status;
    has_succeeded = check.has_ended && !check.is_lost && status == 0;
    if (check.is_lost || (WIFEXITED(status) && WEXITSTATUS(status) >= 126))
      check_status(run, &check, "the command of --ready"); // the shell could not run it
    watch_server(run, 0);
    if (!has_succeeded)
      judge_the_wait(run, &check, started_ns);
  }
  dismiss(&check);
  return has_succeeded;
}

static void start_server(struct run *run) {
  struct job job = untimed_job_of(run);
  job.grace_seconds = grace_for(&run->bench->server);
  run->server = start_in_arm(run, job);
  uint64_t started_ns = monotonic_ns();
  do
    watch_server(run, READY_POLL_SECONDS);
  while (!run->failure && !is_ready(run, started_ns));
}

struct run start_run(struct bench *bench, const struct arm *arm) {
  const struct bench_request *request = &bench->request;
  struct run run = {.bench = bench, .arm = arm};
  bench->runs_started++;
  if (request->prepare)
    prepare(&run);
  if (!run.failure && request->server)
    start_server(&run);
  else if (!run.failure)
    warm_free_memory(&bench->arms[arm - bench->arms]);
  if (!run.failure)
    run.timed = request->server ? start_script(request->load, timed_job_of(&run))
                                : start_in_arm(&run, timed_job_of(&run));
  return run;
}

static void take_sample(struct run *run) {
  const struct metric *metric = &run->bench->request.metric;
  run->sample = (struct sample){run->timed.seconds, run->timed.seconds};
  if (!metric->pattern)
    return;
  struct reading reading = run->timed.output->reading;
  const char *fault = fault_of_reading(metric, &reading);
  const char *output = last_words("The run", run->timed.output);
  if (fault)
    fail(run, fault, *output ? output : "The run wrote nothing.\n");
  else
    run->sample.cost = metric->lower_is_better ? reading.figure : 1 / reading.figure;
}

bool advance(struct run *run, double seconds) {
  const struct bench_request *request = &run->bench->request;
  const char *role = request->server ? "the load" : "the command";
  if (run->failure || (run->timed.has_ended && !run->timed.is_lost))
    return false;
  double left = request->timeout_seconds - run->timed.seconds;
  let_run(&run->timed, seconds < left ? seconds : left);
  if (request->server && run->timed.has_ended)
    watch_server(run, 0);
  check_progress(run, &run->timed, role);
  if (run->timed.has_ended)
    take_sample(run);
  return !run->timed.has_ended && !run->failure;
}

static void end_all_of(struct run *run, struct kept *kept, struct manners *manners,
                       const char *role) {
  if (!kept->keeper)
    return;
  if (run->failure)
    kill(kept->keeper, SIGINT); // leaves its processes only a few seconds to end in
  bool may_say = !run->failure && !was_interrupted();
  if (!ask_to_leave(kept, PROMPT_SECONDS + 1) && may_say && !manners->ends_slowly) {
    complain("%s has not ended on SIGTERM yet. It has %d s", role, GRACE_SECONDS);
    manners->ends_slowly = true;
  }
  if (dismiss(kept) && may_say && !manners->needs_killing) {
    complain("%s does not end on SIGTERM, so it gets SIGKILL, and from now on at once", role);
    manners->needs_killing = true;
  }
}

void finish_run(struct run *run) {
  end_all_of(run, &run->timed, &run->bench->leftovers, "a process that the run has left behind");
  end_all_of(run, &run->server, &run->bench->server, "the server");
}

void show_failure(const char *failure) {
  int title_length = (int)strcspn(failure, "\n");
  complain("%.*s", title_length, failure);
  fputs(failure + title_length + 1, stderr);
}

void give_up_on(const char *failure) {
  if (!failure || was_interrupted())
    return;
  show_failure(failure);
  exit(EXIT_TROUBLE);
}
