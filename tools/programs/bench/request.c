// SPDX-License-Identifier: MIT

#include "bench.h"
#include "lib/base/text.h"
#include "lib/cli/arguments.h"
#include "lib/cli/program.h"
#include <errno.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <unistd.h>
#include <wordexp.h>

#define DEFAULT_BUDGET_SECONDS 180
#define MOST_SECONDS 1000000
#define WRITER_DELAY_MS 100 // that a pipeline's first command is given to start

enum {
  SERVER = 256,
  READY,
  LOAD,
  PREPARE,
  INPUT,
  METRIC,
  AGAINST,
  USER,
  TIME,
  ROUNDS,
  TIMEOUT,
  WITH,
  ARM,
  FORMAT
};

// "90", "90s", "1.5 min" or "1h".
static double seconds_argument(const char *option, const char *text) {
  static const struct {
    const char *name;
    double seconds;
  } units[] = {{"", 1},     {"s", 1},        {"sec", 1},  {"seconds", 1}, {"m", 60},
               {"min", 60}, {"minutes", 60}, {"h", 3600}, {"hours", 3600}};
  char *number = copy_text(text), *comma = strchr(number, ','), *rest, unit[9] = "", more;
  if (comma && strspn(comma + 1, "0123456789") != 3) // which may as well be thousands
    *comma = '.';
  double count = strtod(number, &rest);
  bool is_all = sscanf(rest, "%8s %c", unit, &more) < 2;
  for (size_t i = 0; is_all && i < COUNT_OF(units); i++)
    if (!strcasecmp(unit, units[i].name) && count > 0 && count * units[i].seconds <= MOST_SECONDS)
      return count * units[i].seconds;
  die_of_misuse("%s: '%s' is not a time such as 90, 90s or 5m, above 0 and up to %d s", option,
                text, MOST_SECONDS);
}

// A second one would replace the first in silence.
static void take_script(const char **script, const char *option) {
  if (*script)
    die_of_misuse("%s is given twice. Join the commands with &&", option);
  if (!optarg[strspn(optarg, " \t\n")])
    die_of_misuse("%s: the command is empty", option);
  *script = optarg;
}

static void add_arm(struct bench_request *request, const char *text) {
  const char *equals = strchr(text, '=');
  if (!equals || equals == text)
    die_of_misuse("--arm: '%s' is not NAME=WORDS", text);
  if (request->added_count == COUNT_OF(request->added))
    die_of_misuse("--arm: more than the limit of %zu", COUNT_OF(request->added));
  request->added[request->added_count++] =
      (struct arm){.name = format("%.*s", (int)(equals - text), text), .prefix = equals + 1};
}

static void take_option(struct bench_request *request, int option) {
  switch (option) {
  case SERVER:
    request->server = optarg;
    break;
  case READY:
    request->ready = optarg;
    break;
  case LOAD:
    request->load = optarg;
    break;
  case PREPARE:
    take_script(&request->prepare, "--prepare");
    break;
  case INPUT:
    request->input = optarg;
    break;
  case METRIC:
    compile_metric(&request->metric, optarg);
    break;
  case AGAINST:
    take_script(&request->against, "--against");
    break;
  case USER:
    request->user = user_argument(optarg);
    break;
  case TIME:
    request->budget_seconds = seconds_argument("--time", optarg);
    break;
  case ROUNDS:
    request->rounds = count_argument("--rounds", optarg, 10000);
    break;
  case TIMEOUT:
    request->timeout_seconds = seconds_argument("--timeout", optarg);
    break;
  case WITH:
    if (!add_named_file(&request->files, optarg))
      die("--with %s: %s", optarg, strerror(errno));
    break;
  case ARM:
    add_arm(request, optarg);
    break;
  case FORMAT:
    request->json = json_argument(optarg);
  }
}

static void check_combination(const struct bench_request *request, bool has_command) {
  bool serves = request->server || request->ready || request->load;
  if (serves && (!request->server || !request->ready || !request->load || has_command))
    die_of_misuse("a server takes --server, --ready and --load, each in quotes, and no COMMAND");
  if (!serves && !has_command)
    die_of_misuse("name a command to measure");
  if (request->metric.lower_is_better && !request->metric.pattern)
    die_of_misuse("--lower-is-better is for --metric");
  if (request->metric.pattern && request->in_turns)
    die_of_misuse("--metric cannot go with --turns: a load's own clock runs on while it waits");
  if (request->against && request->files.count)
    die_of_misuse("--with cannot go with --against, which stages nothing");
}

// The server's own words if it is one program with plain or quoted arguments, so that the launcher
// finds its files and the printed line stays short. Otherwise those of a shell that runs it.
static char **words_of_server(const char *script) {
  static wordexp_t split;
  static const char *shell[] = {"sh", "-c", NULL, NULL};
  if (!strpbrk(script, "$~*?[#") && wordexp(script, &split, WRDE_NOCMD) == 0 && split.we_wordc &&
      command_exists(split.we_wordv[0]))
    return split.we_wordv;
  shell[2] = script;
  return (char **)shell;
}

// --prepare may be what writes the file.
static void check_input(const struct bench_request *request) {
  struct stat status;
  if (stat(request->input, &status) != 0) {
    if (!request->prepare)
      die("--input %s: %s", request->input, strerror(errno));
  } else if (!S_ISREG(status.st_mode) && !S_ISCHR(status.st_mode)) {
    die("--input %s: it must be a file, since every run reads it anew", request->input);
  }
}

// A file on our stdin can be read again by every run. A pipe cannot.
static void adopt_own_input(struct bench_request *request) {
  struct stat status;
  int waiting = 0;
  if (isatty(STDIN_FILENO) || fstat(STDIN_FILENO, &status) != 0)
    return;
  poll(&(struct pollfd){STDIN_FILENO, POLLIN, 0}, 1, WRITER_DELAY_MS);
  if (S_ISREG(status.st_mode) && status.st_size && lseek(STDIN_FILENO, 0, SEEK_CUR) == 0) {
    request->input = "/proc/self/fd/0";
    complain("every run reads the file that is on standard input, as with --input");
  } else if (ioctl(STDIN_FILENO, FIONREAD, &waiting) == 0 && waiting > 0) {
    request->has_unread_input = true;
    complain("warning: input is waiting that no run gets. Save it, and name it with --input");
  }
}

void read_request(int argc, char **argv, struct bench_request *request) {
  const struct option options[] = {
      {"server", required_argument, NULL, SERVER},
      {"ready", required_argument, NULL, READY},
      {"load", required_argument, NULL, LOAD},
      {"prepare", required_argument, NULL, PREPARE},
      {"input", required_argument, NULL, INPUT},
      {"metric", required_argument, NULL, METRIC},
      {"lower-is-better", no_argument, &request->metric.lower_is_better, true},
      {"against", required_argument, NULL, AGAINST},
      {"user", required_argument, NULL, USER},
      {"time", required_argument, NULL, TIME},
      {"rounds", required_argument, NULL, ROUNDS},
      {"turns", no_argument, &request->in_turns, true},
      {"timeout", required_argument, NULL, TIMEOUT},
      {"with", required_argument, NULL, WITH},
      {"arm", required_argument, NULL, ARM},
      {"format", required_argument, NULL, FORMAT},
      COMMON_OPTIONS,
  };
  *request = (struct bench_request){.timeout_seconds = 600};
  for (int option; (option = next_option(argc, argv, "+:hV", options)) != -1;)
    take_option(request, option);
  check_combination(request, optind < argc);
  request->command = request->server ? words_of_server(request->server) : argv + optind;
  if (!command_exists(request->command[0]) && !(request->prepare && strchr(*request->command, '/')))
    die("%s: %s", request->command[0], why_not_found(request->command[0]));
  if (!request->rounds && !request->budget_seconds)
    request->budget_seconds = DEFAULT_BUDGET_SECONDS;
  if (request->input)
    check_input(request);
  else
    adopt_own_input(request);
}
