// SPDX-License-Identifier: MIT

#include "collapse.h"
#include "lib/base/memory.h"
#include "lib/base/text.h"
#include "lib/cli/arguments.h"
#include "lib/cli/json.h"
#include "lib/cli/program.h"
#include "lib/proc/pids.h"

#include <cap-ng.h>
#include <errno.h>
#include <poll.h>
#include <stdlib.h>
#include <unistd.h>

// A collapse takes seconds of use to pay for itself.
#define LEAST_AGE (10 * SECOND)

// Between rounds. Looking for work takes at most one part in LOOKING_DIVISOR of a CPU, after a
// first LOOKING_CREDIT that a quiet time earns again.
#define LEAST_PERIOD (5 * SECOND)
#define LOOKING_DIVISOR 200
#define LOOKING_CREDIT (2 * SECOND)

// After the kernel found no huge page. Each further try would compact memory in vain.
#define SHORTAGE_PERIOD (60 * SECOND)

static const struct program program = {
    .name = "hugealign-collapse",
    .help = "Usage: hugealign-collapse [OPTION]... (PID... | --cgroup PATH)\n"
            "Put the memory of running processes on huge pages, with MADV_COLLAPSE. Only\n"
            "ranges that are nearly all resident are taken. Needs root and Linux 6.1.\n"
            "\n"
            "      --children       also the descendants of each PID\n"
            "      --cgroup PATH    the processes of this cgroup, and of those below it\n"
            "      --watch          keep going, and follow new processes\n"
            "  -n, --dry-run        only report what could become huge\n"
            "      --format FORMAT  text or json\n"
            "  -h, --help           print this help\n"
            "  -V, --version        print the version\n"
            "\n"
            "Exit status: 0 on success, 1 if a named process had to be left alone, 2 on misuse,\n"
            "without permission, or if a named process has gone.\n",
};

enum { CHILDREN = 256, CGROUP, WATCH, FORMAT };

static const struct option options[] = {
    {"children", no_argument, NULL, CHILDREN},   {"cgroup", required_argument, NULL, CGROUP},
    {"watch", no_argument, NULL, WATCH},         {"dry-run", no_argument, NULL, 'n'},
    {"format", required_argument, NULL, FORMAT}, COMMON_OPTIONS,
};

struct request {
  struct pids named;
  struct pollfd *pidfds; // one for each of NAMED
  const char **cgroups;
  size_t cgroup_count;
  bool with_children, watches, is_dry_run, as_json;
};

// What one round hands to the next about a process.
struct visit {
  int pid;
  uint64_t start_ticks, faults, added;
  bool is_settled; // only a page fault can give it more to collapse
  enum cause_kind stop;
};

struct round {
  struct visit *visits;
  size_t count;
  uint64_t listed_at, collapse_cpu_time;
  json_t *processes;
  bool has_reported, is_short_of_pages;
  int exit_status;
};

static void read_request(int argc, char **argv, struct request *request) {
  request->cgroups = scoped(calloc(argc, sizeof *request->cgroups));
  for (int option; (option = next_option(argc, argv, ":nhV", options)) != -1;) {
    request->with_children |= option == CHILDREN;
    request->watches |= option == WATCH;
    request->is_dry_run |= option == 'n';
    if (option == CGROUP)
      request->cgroups[request->cgroup_count++] = optarg;
    if (option == FORMAT)
      request->as_json = json_argument(optarg);
  }
  const char *error = add_named_pids(&request->named, argv + optind);
  if (error)
    die_of_misuse("%s", error);
  if (!request->named.count && !request->cgroup_count)
    die_of_misuse("name a process by its id, or use --cgroup");
}

// To collapse, to be allowed at another user's process, and to open its pagemap.
static void keep_needed_capabilities(void) {
  capng_get_caps_process();
  for (unsigned capability = 0; capability < 64; capability++)
    if (capability != CAP_SYS_NICE && capability != CAP_SYS_PTRACE &&
        capability != CAP_DAC_READ_SEARCH)
      capng_update(CAPNG_DROP, CAPNG_EFFECTIVE | CAPNG_PERMITTED | CAPNG_INHERITABLE, capability);
  if (capng_apply(CAPNG_SELECT_CAPS) != 0)
    die("%s", failure_text("drop", "capabilities"));
}

static void hold_named_processes(struct request *request) {
  request->pidfds = scoped(calloc(request->named.count + 1, sizeof *request->pidfds));
  for (size_t i = 0; i < request->named.count; i++) {
    int pid = request->named.list[i].number;
    request->pidfds[i] = (struct pollfd){open_pidfd(pid), POLLIN, 0};
    if (request->pidfds[i].fd < 0 && (errno == EINVAL || errno == ENOENT))
      die("%d is a thread. Give the id of its process", pid);
    if (request->pidfds[i].fd < 0 && errno != ESRCH)
      die("%s", failure_text("open", format("process %d", pid)));
  }
}

// In a later round, a named process or a cgroup may be gone. A service's cgroup also comes back.
static struct pids list_processes(const struct request *request, bool is_first) {
  struct pids pids = {0};
  poll(request->pidfds, request->named.count, 0);
  for (size_t i = 0; i < request->named.count; i++)
    if (is_first || (request->pidfds[i].fd >= 0 && !request->pidfds[i].revents))
      add_pid(&pids, request->named.list[i].number, true);
  if (request->with_children)
    add_descendants(&pids);
  for (size_t i = 0; i < request->cgroup_count; i++) {
    const char *error = add_pids_of_cgroup(&pids, request->cgroups[i]);
    if (error && !request->watches)
      die("%s", error);
    if (error && is_first)
      complain("waiting for the cgroup %s to appear", request->cgroups[i]);
  }
  return pids;
}

static struct visit earlier_visit(const struct round *earlier, int pid, uint64_t start_ticks) {
  for (size_t i = 0; i < earlier->count; i++)
    if (earlier->visits[i].pid == pid && earlier->visits[i].start_ticks == start_ticks)
      return earlier->visits[i];
  return (struct visit){.pid = pid, .start_ticks = start_ticks};
}

// A watcher tells only of what has changed.
static void note_pass(const struct request *request, const struct pass *pass, bool is_named,
                      struct visit *visit, struct round *round) {
  bool is_routine =
      pass->stop == CAUSE_GONE ? !is_named : pass->stop == CAUSE_TOO_YOUNG && request->watches;
  bool is_news = pass->stop && pass->stop != visit->stop && !is_routine;
  if (collapsed_bytes(pass) || is_news || (is_named && !request->watches)) {
    report_pass(pass, pass->added - visit->added, round->processes);
    round->has_reported = true;
  }
  int status = is_routine ? EXIT_GOOD : exit_status_of(pass->stop);
  if ((is_named || status == EXIT_TROUBLE) && status > round->exit_status)
    round->exit_status = status;
  round->collapse_cpu_time += pass->collapse_cpu_time;
  round->is_short_of_pages |= pass->stop == CAUSE_NO_FREE_HUGE_PAGE;
  visit->stop = pass->stop;
  visit->added = request->is_dry_run ? 0 : pass->added;
  visit->is_settled =
      (!pass->stop || pass->stop == CAUSE_TURNED_OFF) && !pass->copy_on_write && !pass->refused;
}

// The pidfd is opened first. If the process under that id then proves older than the list, it is
// the one that was listed.
static struct visit visit_process(const struct request *request, struct pid pid,
                                  const struct round *earlier, struct round *round) {
  struct pass pass = {
      .pid = pid.number, .pidfd = open_pidfd(pid.number), .is_dry_run = request->is_dry_run};
  const char *stat = read_text(format("/proc/%d/stat", pid.number));
  struct visit visit = earlier_visit(earlier, pid.number, stat_field(stat, STAT_START_TICKS));
  uint64_t faults = stat_field(stat, STAT_MINOR_FAULTS) + stat_field(stat, STAT_MAJOR_FAULTS);
  uint64_t started_at = visit.start_ticks * (SECOND / sysconf(_SC_CLK_TCK));
  uint64_t resident = stat_field(stat, STAT_RESIDENT_PAGES) * base_page_size();
  if ((pid.is_named || resident > 2 * thp_size()) &&
      (!visit.is_settled || faults != visit.faults)) {
    pass.added = visit.added;
    if (pass.pidfd < 0 || started_at > round->listed_at)
      pass.stop = CAUSE_GONE;
    else if ((!pid.is_named || request->watches) && round->listed_at - started_at < LEAST_AGE)
      pass.stop = CAUSE_TOO_YOUNG;
    else
      make_pass(&pass);
    visit.faults = faults;
    note_pass(request, &pass, pid.is_named, &visit, round);
  }
  if (pass.pidfd >= 0)
    close(pass.pidfd);
  return visit;
}

static struct round make_round(const struct request *request, const struct round *earlier) {
  struct round round = {.listed_at = clock_ns(CLOCK_BOOTTIME),
                        .processes = request->as_json ? json_array() : NULL};
  struct pids pids = list_processes(request, !earlier->visits);
  round.visits = allocated(calloc(pids.count + 1, sizeof *round.visits));
  for (; round.count < pids.count; round.count++) {
    struct scope scope = open_scope();
    round.visits[round.count] = visit_process(request, pids.list[round.count], earlier, &round);
    close_scope(scope);
  }
  free(pids.list);
  if (request->as_json && (round.has_reported || !request->watches))
    print_json(
        json_pack("{s:b, s:O}", "dry_run", request->is_dry_run, "processes", round.processes));
  else if (!round.has_reported && !request->watches)
    printf("nothing to collapse in %zu process%s\n", round.count, round.count == 1 ? "" : "es");
  json_decref(round.processes);
  return round;
}

// Whether there is, or may yet be, a process that we are allowed to collapse.
static bool has_future(const struct request *request, const struct round *round) {
  for (size_t i = 0; i < round->count; i++) {
    if (round->visits[i].stop == CAUSE_NO_CAPABILITY)
      return false;
    if (exit_status_of(round->visits[i].stop) != EXIT_TROUBLE && !request->cgroup_count)
      return true;
  }
  return request->cgroup_count;
}

int main(int argc, char **argv) {
  static struct request request;
  static struct round round;
  start_program(&program);
  read_request(argc, argv, &request);
  keep_needed_capabilities();
  struct cause cause = cause_against_collapsing();
  if (cause.kind)
    die("%s", cause_text(cause));
  hold_named_processes(&request);
  for (int64_t credit = LOOKING_CREDIT;;) {
    struct scope scope = open_scope();
    uint64_t start = clock_ns(CLOCK_THREAD_CPUTIME_ID);
    round.collapse_cpu_time = 0;
    struct round earlier = round;
    if (!cause_against_collapsing().kind) { // an administrator may turn THP off for a while
      round = make_round(&request, &earlier);
      free(earlier.visits);
    }
    close_scope(scope);
    int status = finish_program(round.exit_status);
    if (!request.watches || !has_future(&request, &round))
      return status;
    uint64_t looking = clock_ns(CLOCK_THREAD_CPUTIME_ID) - start - round.collapse_cpu_time;
    credit -= (int64_t)looking;
    uint64_t period = max_u64(round.is_short_of_pages ? SHORTAGE_PERIOD : LEAST_PERIOD,
                              credit < 0 ? -credit * LOOKING_DIVISOR : 0);
    sleep_ns(period);
    credit = (int64_t)min_u64(credit + period / LOOKING_DIVISOR, LOOKING_CREDIT);
  }
}
