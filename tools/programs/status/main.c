// SPDX-License-Identifier: MIT

#include "lib/base/text.h"
#include "lib/cli/arguments.h"
#include "lib/cli/json.h"
#include "lib/cli/program.h"
#include "lib/proc/cgroup.h"
#include "lib/proc/pids.h"
#include "lib/proc/staged.h"
#include "status.h"

#include <stdlib.h>
#include <string.h>

static const struct program program = {
    .name = "hugealign-status",
    .help = "Usage: hugealign-status [OPTION]... (PID... | --all | --cgroup PATH)\n"
            "Show what of a running process's code, heap and shared memory is on huge pages,\n"
            "and why the rest is not.\n"
            "\n"
            "      --all               every process that may be read\n"
            "      --children          also the descendants of each PID, with sums\n"
            "      --cgroup PATH       the processes of this cgroup, and of those below it\n"
            "      --by GROUP          process, or unit for sums by service or container\n"
            "      --min-coverage PCT  fail if the main program has less on huge pages\n"
            "      --min-heap PCT      fail if less of the heap is\n"
            "      --min-shared PCT    fail if less of the shared memory is\n"
            "      --object GLOB       show and judge the objects with this name or path\n"
            "      --format FORMAT     text, json or prometheus\n"
            "  -h, --help              print this help\n"
            "  -V, --version           print the version\n"
            "\n"
            "Windows: F file, C copy, H hugetlb, . small, ' stray, ? unknown.\n"
            "Exit status: 0 on success, 1 below a threshold, 2 on misuse or if a process\n"
            "cannot be read.\n",
};

enum { ALL = 256, CHILDREN, CGROUP, BY, MIN_COVERAGE, MIN_HEAP, MIN_SHARED, OBJECT, FORMAT };

static const struct option options[] = {
    {"all", no_argument, NULL, ALL},
    {"children", no_argument, NULL, CHILDREN},
    {"cgroup", required_argument, NULL, CGROUP},
    {"by", required_argument, NULL, BY},
    {"min-coverage", required_argument, NULL, MIN_COVERAGE},
    {"min-heap", required_argument, NULL, MIN_HEAP},
    {"min-shared", required_argument, NULL, MIN_SHARED},
    {"object", required_argument, NULL, OBJECT},
    {"format", required_argument, NULL, FORMAT},
    COMMON_OPTIONS,
};

enum output { TEXT, JSON, PROMETHEUS };
enum grouping { BY_PROCESS, BY_UNIT };

struct request {
  struct gates gates;
  enum output output;
  enum grouping grouping;
  bool all, with_children, has_cgroup;
  const char *cgroup_error;
  struct pids pids;
};

// What the processes so far have given.
struct results {
  json_t *processes;
  struct units units;
  struct unit total; // for --children
  struct process_counts counts;
  size_t left_out; // found by a search, and unreadable
  bool has_trouble, has_finding;
};

static struct gate gate_argument(const char *option) {
  return (struct gate){.is_set = true, .percent = percent_argument(option, optarg)};
}

// A stopped service has no cgroup, so its unit is listed here, and not by its processes.
static void take_cgroup(const char *path, struct request *request, struct units *units) {
  request->has_cgroup = true;
  const char *error = add_pids_of_cgroup(&request->pids, path);
  if (error)
    request->cgroup_error = error;
  const char *slices = strstr(path, "system.slice/");
  const char *unit = unit_of_cgroup(slices ? slices : path);
  if (strstr(unit, ".service"))
    unit_named(units, unit);
}

static void take_option(int option, struct request *request, struct units *units) {
  static const char *const formats[] = {
      [TEXT] = "text", [JSON] = "json", [PROMETHEUS] = "prometheus"};
  static const char *const groupings[] = {[BY_PROCESS] = "process", [BY_UNIT] = "unit"};
  request->all |= option == ALL;
  request->with_children |= option == CHILDREN;
  if (option == CGROUP)
    take_cgroup(optarg, request, units);
  else if (option == BY)
    request->grouping = choice_argument("--by", optarg, groupings, COUNT_OF(groupings));
  else if (option == MIN_COVERAGE)
    request->gates.code = gate_argument("--min-coverage");
  else if (option == MIN_HEAP)
    request->gates.data[MEMORY_HEAP] = gate_argument("--min-heap");
  else if (option == MIN_SHARED)
    request->gates.data[MEMORY_SHARED] = gate_argument("--min-shared");
  else if (option == OBJECT)
    request->gates.glob = optarg;
  else if (option == FORMAT)
    request->output = choice_argument("--format", optarg, formats, COUNT_OF(formats));
}

static void read_request(int argc, char **argv, struct request *request, struct units *units) {
  for (int option; (option = next_option(argc, argv, ":hV", options)) != -1;)
    take_option(option, request, units);
  const char *error = add_named_pids(&request->pids, argv + optind);
  if (error)
    die_of_misuse("%s", error);
  if (request->with_children)
    add_descendants(&request->pids);
  if (request->all && !add_all_pids(&request->pids))
    die("%s", failure_text("read", "/proc"));
  if (request->all && request->grouping == BY_UNIT)
    add_enabled_units(units);
  if (!request->pids.count && !request->all && !request->has_cgroup)
    die_of_misuse("name a process by its id, or use --all or --cgroup");
}

static void show(const struct request *request, struct inspection *inspection, const char *unit,
                 struct results *results) {
  const char *glob = request->gates.glob;
  if (request->with_children)
    add_to_unit(&results->total, inspection, glob);
  if (request->grouping == BY_UNIT)
    add_to_unit(unit_named(&results->units, unit), inspection, glob);
  else if (request->output == JSON)
    json_array_append_new(results->processes, inspection_as_json(inspection, glob));
  else if (request->output == PROMETHEUS)
    collect_process_metrics(inspection, glob);
  else
    print_inspection(inspection, glob);
  results->counts.read++;
}

static void note_failure(struct pid pid, const struct process *process, const char *error,
                         struct results *results) {
  if (process->is_closed) {
    results->counts.unreadable++;
    unit_named(&results->units, unit_of_process(pid.number))->processes.unreadable++;
  }
  if (!pid.is_named) {
    results->left_out += process->is_closed;
    return;
  }
  complain("%d: %s", pid.number, error);
  json_array_append_new(results->processes, json_pack("{s:i, s:[], s:s}", "pid", pid.number,
                                                      "objects", "error", error));
  results->has_trouble = true;
}

static void look_at(struct request *request, struct pid pid, struct results *results) {
  struct inspection inspection;
  // First, since a process that exits meanwhile would seem to be in the root cgroup.
  const char *unit = unit_of_process(pid.number);
  // Our own watchers have nothing to be huge.
  if (!pid.is_named &&
      (after_prefix(unit, COMPANION_PREFIX) || strcmp(command_of(pid.number), WATCHER_NAME) == 0))
    return;
  const char *error = inspect_process(pid.number, &inspection);
  if (error)
    note_failure(pid, &inspection.process, error, results);
  const char *glob = request->gates.glob;
  if (!error && (pid.is_named || !glob || find_object(&inspection, glob))) {
    show(request, &inspection, unit, results);
    results->has_finding |= !passes_gates(&request->gates, &inspection, pid.is_named);
  }
  close_process(&inspection.process);
}

// A server's first process often only starts those that do the work.
static void mention_children(const struct request *request) {
  if (request->pids.count != 1 || !request->pids.list->is_named)
    return;
  struct pids family = {0};
  add_pid(&family, request->pids.list->number, true);
  add_descendants(&family);
  if (family.count > 1)
    printf("  It has %zu descendant%s, which --children includes.\n", family.count - 1,
           plural(family.count - 1));
  free(family.list);
}

static void print_results(const struct request *request, const struct results *results) {
  bool by_unit = request->grouping == BY_UNIT;
  json_t *units = json_array();
  for (size_t i = 0; by_unit && i < results->units.count; i++) {
    if (request->output == JSON)
      json_array_append_new(units, unit_as_json(&results->units.list[i]));
    else
      (request->output == TEXT ? print_unit : collect_unit_metrics)(&results->units.list[i]);
  }
  if (request->output == PROMETHEUS)
    print_metrics(results->counts);
  else if (request->output == JSON)
    print_json(json_pack("{s:O, s:o*}", by_unit ? "units" : "processes",
                         by_unit ? units : results->processes, "total",
                         request->with_children ? unit_as_json(&results->total) : NULL));
  else if (request->with_children && results->counts.read)
    print_unit(&results->total);
  else if (!by_unit && results->counts.read)
    mention_children(request);
  json_decref(units);
}

int main(int argc, char **argv) {
  static struct request request;
  static struct results results = {.total.name = "all"};
  start_program(&program);
  read_request(argc, argv, &request, &results.units);
  // For a monitor, a stopped service is something to report and no error.
  if (request.cgroup_error && request.output != PROMETHEUS)
    die("%s", request.cgroup_error);
  if (request.cgroup_error)
    complain("%s", request.cgroup_error);
  results.processes = json_array();
  for (size_t i = 0; i < request.pids.count; i++) {
    struct scope scope = open_scope();
    look_at(&request, request.pids.list[i], &results);
    close_scope(scope);
  }

  if (results.left_out)
    complain("%zu process%s left out: permission denied", results.left_out,
             results.left_out == 1 ? " is" : "es are");
  results.has_finding |= !results.has_trouble && !all_gates_have_judged(&request.gates);
  print_results(&request, &results);
  return finish_program(results.has_trouble   ? EXIT_TROUBLE
                        : results.has_finding ? EXIT_FINDING
                                              : EXIT_GOOD);
}
