// SPDX-License-Identifier: MIT

#include "lib/base/text.h"
#include "lib/cli/arguments.h"
#include "lib/cli/json.h"
#include "lib/cli/program.h"
#include "pids.h"
#include "status.h"

static const struct program program = {
    .name = "hugealign-status",
    .help = "Usage: hugealign-status [OPTION]... (PID... | --all | --cgroup PATH)\n"
            "Show what of a running process's code is on huge pages, and why the rest is not.\n"
            "\n"
            "      --all               every process that may be read\n"
            "      --cgroup PATH       the processes of this cgroup, and of those below it\n"
            "      --min-coverage PCT  fail if the main program has less on huge pages\n"
            "      --object GLOB       show and judge the objects with this name or path\n"
            "      --format FORMAT     text, json or prometheus\n"
            "  -h, --help              print this help\n"
            "  -V, --version           print the version\n"
            "\n"
            "Windows: F file, C copy, H hugetlb, . small, ' stray, ? unknown.\n"
            "Exit status: 0 on success, 1 below --min-coverage, 2 on misuse or if a process\n"
            "cannot be read.\n",
};

enum { ALL = 256, CGROUP, MIN_COVERAGE, OBJECT, FORMAT };

static const struct option options[] = {
    {"all", no_argument, NULL, ALL},
    {"cgroup", required_argument, NULL, CGROUP},
    {"min-coverage", required_argument, NULL, MIN_COVERAGE},
    {"object", required_argument, NULL, OBJECT},
    {"format", required_argument, NULL, FORMAT},
    COMMON_OPTIONS,
};

enum output { TEXT, JSON, PROMETHEUS };

struct request {
  double min_coverage; // negative if there is none
  const char *glob;
  enum output output;
  struct pids pids;
};

// What the processes so far have given.
struct results {
  json_t *processes;
  size_t shown, closed; // CLOSED were found, but may not be read
  int status;
};

static void read_request(int argc, char **argv, struct request *request) {
  static const char *const formats[] = {
      [TEXT] = "text", [JSON] = "json", [PROMETHEUS] = "prometheus"};
  bool searches = false;
  for (int option; (option = next_option(argc, argv, ":hV", options)) != -1;) {
    searches |= option == ALL || option == CGROUP;
    if (option == ALL)
      add_all_pids(&request->pids);
    else if (option == CGROUP)
      add_pids_of_cgroup(&request->pids, optarg);
    else if (option == MIN_COVERAGE)
      request->min_coverage = percent_argument("--min-coverage", optarg);
    else if (option == OBJECT)
      request->glob = optarg;
    else
      request->output = choice_argument("--format", optarg, formats, COUNT_OF(formats));
  }
  for (int i = optind; i < argc; i++)
    add_named_pids(&request->pids, argv[i]);
  if (!request->pids.count && !searches)
    die_of_misuse("name a process by its id, or use --all or --cgroup");
}

static bool is_judged(const struct request *request, const struct object *object) {
  return request->glob ? object_matches(object, request->glob) : object->is_program;
}

static bool has_judged_object(const struct request *request, const struct survey *survey) {
  for (size_t i = 0; i < survey->object_count; i++)
    if (is_judged(request, &survey->objects[i]))
      return true;
  return false;
}

static bool passes(const struct request *request, const struct survey *survey) {
  int pid = survey->process.pid;
  if (!has_judged_object(request, survey) && (request->glob || request->min_coverage >= 0)) {
    complain("%d: %s", pid,
             request->glob
                 ? format("no object matches '%s'. A glob must match a whole name", request->glob)
                 : "cannot tell the main program. Name it with --object");
    return false;
  }
  bool enough = true;
  for (const struct object *o = survey->objects; o < survey->objects + survey->object_count; o++) {
    if (request->min_coverage >= 0 && is_judged(request, o) &&
        !reaches_percent(o->huge_bytes + o->untouched_bytes, o->counted_bytes,
                         request->min_coverage)) {
      complain("%d: %s: %s of the code is on huge pages, which is below %g%%", pid, o->path,
               percent_text(o->huge_bytes, o->counted_bytes), request->min_coverage);
      enough = false;
    }
  }
  return enough;
}

static void show(const struct request *request, struct survey *survey, struct results *results) {
  heed_hot_ranges(survey);
  for (size_t i = 0; i < survey->object_count; i++)
    measure_object(&survey->process, &survey->objects[i]);
  explain_small_windows(survey);
  if (request->output == JSON)
    json_array_append_new(results->processes, survey_as_json(survey, request->glob));
  else if (request->output == PROMETHEUS)
    collect_metrics(survey, request->glob);
  else
    print_survey(survey, request->glob);
  results->shown++;
  if (!passes(request, survey) && results->status == EXIT_GOOD)
    results->status = EXIT_FINDING;
}

static void look_at(const struct request *request, struct pid pid, struct results *results) {
  struct scope scope = open_scope();
  struct survey survey = {0};
  const char *error = open_process(pid.number, &survey.process);
  if (!error) {
    find_objects(&survey);
    if (pid.is_named || !request->glob || has_judged_object(request, &survey))
      show(request, &survey, results);
  } else if (pid.is_named) {
    complain("%d: %s", pid.number, error);
    json_array_append_new(results->processes, json_pack("{s:i, s:[], s:s}", "pid", pid.number,
                                                        "objects", "error", error));
    results->status = EXIT_TROUBLE;
  } else {
    results->closed += survey.process.is_closed;
  }
  free_objects(&survey);
  close_process(&survey.process);
  close_scope(scope);
}

int main(int argc, char **argv) {
  static struct request request = {.min_coverage = -1};
  start_program(&program);
  read_request(argc, argv, &request);
  static struct results results;
  results.processes = json_array();
  for (size_t i = 0; i < request.pids.count; i++)
    look_at(&request, request.pids.list[i], &results);

  if (results.closed)
    complain("%zu process%s left out: permission denied", results.closed,
             results.closed == 1 ? " is" : "es are");
  if (!results.shown && results.status == EXIT_GOOD &&
      (request.glob || request.min_coverage >= 0)) {
    complain("found no process to judge");
    results.status = EXIT_FINDING;
  }
  if (request.output == JSON)
    print_json(json_pack("{s:o}", "processes", results.processes));
  if (request.output == PROMETHEUS)
    print_metrics();
  return finish_program(results.status);
}
