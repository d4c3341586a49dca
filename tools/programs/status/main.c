// SPDX-License-Identifier: MIT

#include "lib/base/memory.h"
#include "lib/base/text.h"
#include "lib/cli/arguments.h"
#include "lib/cli/json.h"
#include "lib/cli/program.h"
#include "runtime/plan/words.h"
#include "status.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

static const struct program program = {
    .name = "hugealign-status",
    .help = "Usage: hugealign-status [OPTION]... PID...\n"
            "Show what of a running process's code is on huge pages, and why the rest is not.\n"
            "\n"
            "      --min-coverage PCT  fail if the main program has less on huge pages\n"
            "      --object GLOB       show and judge the objects with this name or path\n"
            "      --format FORMAT     text or json\n"
            "  -h, --help              print this help\n"
            "  -V, --version           print the version\n"
            "\n"
            "Windows: F file, C copy, H hugetlb, . small, ' stray, ? unknown.\n"
            "Exit status: 0 on success, 1 below --min-coverage, 2 on misuse or if a process\n"
            "cannot be read.\n",
};

enum { MIN_COVERAGE = 256, OBJECT, FORMAT };

static const struct option options[] = {
    {"min-coverage", required_argument, NULL, MIN_COVERAGE},
    {"object", required_argument, NULL, OBJECT},
    {"format", required_argument, NULL, FORMAT},
    COMMON_OPTIONS,
};

struct request {
  double min_coverage; // negative if there is none
  const char *glob;
  json_t *processes; // null for text
  int *pids;
  size_t pid_count;
};

// One argument may hold several, as "$(pgrep name)" gives them.
static void add_pids(struct request *request, char *list) {
  for (const char *word = strtok(list, ", \t\r\n"); word; word = strtok(NULL, ", \t\r\n")) {
    uint64_t pid;
    const char *rest = parse_digits(word, 10, &pid);
    if (!rest || *rest || pid == 0 || pid > INT_MAX)
      die_of_misuse("'%s' is not a process id. For a name, use $(pidof NAME)", word);
    request->pids = with_one_more(request->pids, request->pid_count, sizeof *request->pids);
    request->pids[request->pid_count++] = (int)pid;
  }
}

static void read_request(int argc, char **argv, struct request *request) {
  bool json = false;
  for (int option; (option = next_option(argc, argv, ":hV", options)) != -1;) {
    if (option == MIN_COVERAGE)
      request->min_coverage = percent_argument("--min-coverage", optarg);
    else if (option == OBJECT)
      request->glob = optarg;
    else
      json = json_argument(optarg);
  }
  for (int i = optind; i < argc; i++)
    add_pids(request, argv[i]);
  if (!request->pid_count)
    die_of_misuse("name a process by its id");
  request->processes = json ? json_array() : NULL;
}

static int judge(const struct request *request, const struct survey *survey) {
  int pid = survey->process.pid;
  bool found = false, enough = true;
  for (size_t i = 0; i < survey->object_count; i++) {
    const struct object *object = &survey->objects[i];
    if (request->glob ? !object_matches(object, request->glob) : !object->is_program)
      continue;
    found = true;
    if (request->min_coverage >= 0 &&
        !reaches_percent(object->huge_bytes, object->counted_bytes, request->min_coverage)) {
      complain("%d: %s: %s of the code is on huge pages, which is below %g%%", pid, object->path,
               percent_text(object->huge_bytes, object->counted_bytes), request->min_coverage);
      enough = false;
    }
  }
  if (!found && (request->glob || request->min_coverage >= 0)) {
    complain("%d: %s", pid,
             request->glob ? format("no object matches '%s'", request->glob)
                           : "cannot tell the main program. Name it with --object");
    enough = false;
  }
  return enough ? EXIT_GOOD : EXIT_FINDING;
}

static int show_process(const struct request *request, int pid) {
  struct scope scope = open_scope();
  struct survey survey = {0};
  const char *error = open_process(pid, &survey.process);
  int status = EXIT_TROUBLE;
  if (error) {
    complain("%d: %s", pid, error);
    if (request->processes)
      json_array_append_new(request->processes,
                            json_pack("{s:i, s:[], s:s}", "pid", pid, "objects", "error", error));
  } else {
    find_objects(&survey);
    for (size_t i = 0; i < survey.object_count; i++)
      measure_object(&survey.process, &survey.objects[i]);
    explain_small_windows(&survey);
    if (request->processes)
      json_array_append_new(request->processes, survey_as_json(&survey, request->glob));
    else
      print_survey(&survey, request->glob);
    status = judge(request, &survey);
  }
  free_objects(&survey);
  close_process(&survey.process);
  close_scope(scope);
  return status;
}

int main(int argc, char **argv) {
  static struct request request = {.min_coverage = -1};
  start_program(&program);
  read_request(argc, argv, &request);
  int worst = EXIT_GOOD;
  for (size_t i = 0; i < request.pid_count; i++) {
    int status = show_process(&request, request.pids[i]);
    worst = status > worst ? status : worst;
  }
  if (request.processes)
    print_json(json_pack("{s:o}", "processes", request.processes));
  return finish_program(worst);
}
