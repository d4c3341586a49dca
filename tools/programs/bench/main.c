// SPDX-License-Identifier: MIT

#include "bench.h"
#include "keeper.h"
#include "lib/base/text.h"
#include "lib/cli/arguments.h"
#include "lib/cli/install.h"
#include "lib/cli/program.h"
#include <errno.h>
#include <string.h>
#include <unistd.h>

static const struct program program = {
    .name = "hugealign-bench",
    .help = "Usage: hugealign-bench [OPTION]... [--] COMMAND [ARG]...\n"
            "       hugealign-bench [OPTION]... --server CMD --ready CMD --load CMD\n"
            "Measure whether huge pages make a command or a server faster on this machine, and\n"
            "print the command line that does it. It runs them about 200 times.\n"
            "\n"
            "      --server CMD       a shell command that starts the server\n"
            "      --ready CMD        one that succeeds once the server is ready\n"
            "      --load CMD         one that gives it a fixed amount of work, and is timed\n"
            "      --rounds N         rounds of all arms (default 16); the best gets 2N more\n"
            "      --turns            run the arms at once, in turns of 20 ms, for far less noise\n"
            "      --timeout SECONDS  give up on a run after this long (default 600)\n"
            "      --with FILE        stage FILE even if the first run is not seen to map it\n"
            "      --arm NAME=WORDS   also time the command behind these shell words\n"
            "      --format FORMAT    text or json\n"
            "  -h, --help             print this help\n"
            "  -V, --version          print the version\n"
            "\n"
            "Exit status: 0 on any verdict, 2 on misuse or if a run fails or hangs.\n",
};

enum { SERVER = 256, READY, LOAD, ROUNDS, TURNS, TIMEOUT, WITH, ARM, FORMAT };

static const struct option options[] = {
    {"server", required_argument, NULL, SERVER}, {"ready", required_argument, NULL, READY},
    {"load", required_argument, NULL, LOAD},     {"rounds", required_argument, NULL, ROUNDS},
    {"turns", no_argument, NULL, TURNS},         {"timeout", required_argument, NULL, TIMEOUT},
    {"with", required_argument, NULL, WITH},     {"arm", required_argument, NULL, ARM},
    {"format", required_argument, NULL, FORMAT}, COMMON_OPTIONS,
};

static void add_arm(struct request *request, char *text) {
  char *equals = strchr(text, '=');
  if (!equals || equals == text)
    die_of_misuse("--arm: '%s' is not NAME=WORDS", text);
  if (request->added_count == COUNT_OF(request->added))
    die_of_misuse("--arm: more than the limit of %zu", COUNT_OF(request->added));
  request->added[request->added_count++] =
      (struct arm){.name = format("%.*s", (int)(equals - text), text), .prefix = equals + 1};
}

static void take_option(struct request *request, int option) {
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
  case ROUNDS:
    request->rounds = count_argument("--rounds", optarg, 10000);
    break;
  case TURNS:
    request->in_turns = true;
    break;
  case TIMEOUT:
    request->timeout_seconds = (double)count_argument("--timeout", optarg, 1000000);
    break;
  case WITH:
    if (!add_named_file(&request->named_files, optarg))
      die("--with %s: %s", optarg, strerror(errno));
    break;
  case ARM:
    add_arm(request, optarg);
    break;
  default:
    request->json = json_argument(optarg);
  }
}

static void check_command(const char *name) {
  if (!command_exists(name))
    die("%s: %s", name, why_not_found(name));
}

static void read_request(int argc, char **argv, struct request *request) {
  *request = (struct request){.rounds = 16, .timeout_seconds = 600};
  for (int option; (option = next_option(argc, argv, "+:hV", options)) != -1;)
    take_option(request, option);
  bool any = request->server || request->ready || request->load;
  if (any && (!request->server || !request->ready || !request->load || optind < argc))
    die_of_misuse("a server takes --server, --ready and --load, each in quotes, and no COMMAND");
  if (!any && optind == argc)
    die_of_misuse("name a command to measure");
  if (!any)
    check_command((request->command = argv + optind)[0]);
}

int main(int argc, char **argv) {
  static struct bench bench;
  start_program(&program);
  read_request(argc, argv, &bench.request);
  bench.launcher = find_own_file("tools/hugealign-run", "hugealign-run");
  dismiss_all_at_the_end();

  complain("watching a first run of each arm");
  find_arms(&bench);
  if (bench.arm_count > FIRST_TREATED)
    measure(&bench);
  else
    bench.arm_count = 0;
  reach_verdict(&bench);
  print_result(&bench);
  return finish_program(EXIT_GOOD);
}
