// SPDX-License-Identifier: MIT

#include "bench.h"
#include "lib/cli/install.h"
#include "lib/cli/program.h"

static const struct program program = {
    .name = "hugealign-bench",
    .help = "Usage: hugealign-bench [OPTION]... [--] COMMAND [ARG]...\n"
            "       hugealign-bench [OPTION]... --server CMD --ready CMD --load CMD\n"
            "Measure whether huge pages make a command or a server faster on this machine, and\n"
            "print the command line that does it. It runs them again and again, for 3 minutes.\n"
            "\n"
            "      --prepare CMD      a shell command to run before each run, untimed\n"
            "      --input FILE       what each run reads on standard input\n"
            "      --metric REGEX     judge by the number that this finds in the output\n"
            "      --lower-is-better  that number is a latency or another cost\n"
            "      --against CMD      compare with this shell command, such as today's build\n"
            "      --server CMD       a shell command that starts the server\n"
            "      --ready CMD        one that succeeds once the server is ready\n"
            "      --load CMD         one that gives it work, and is timed\n"
            "      --user NAME        as root, run all commands as this user\n"
            "      --time SECONDS     take this long at most (default 180, unless --rounds)\n"
            "      --rounds N         exactly N rounds of all arms; the best gets 2N more\n"
            "      --turns            run the arms at once, in turns of 20 ms, for far less noise\n"
            "      --timeout SECONDS  give up on a run after this long (default 600)\n"
            "      --with FILE        stage FILE even if the first run is not seen to map it\n"
            "      --arm NAME=WORDS   also time the command with this shell prefix\n"
            "      --format FORMAT    text or json\n"
            "  -h, --help             print this help\n"
            "  -V, --version          print the version\n"
            "\n"
            "Ctrl-C prints what is known so far.\n"
            "Exit status: 0 on any verdict, 2 on misuse or if a run fails or hangs.\n",
};

int main(int argc, char **argv) {
  static struct bench bench;
  start_program(&program);
  read_request(argc, argv, &bench.request);
  bench.launcher = find_own_file("tools/hugealign-run", "hugealign-run");
  bench.started_ns = monotonic_ns();
  dismiss_all_at_the_end();

  complain("watching a first run of each arm");
  find_arms(&bench);
  measure(&bench);
  print_result(&bench);
  free_contest(&bench.contest);
  int status = finish_program(EXIT_GOOD);
  if (was_interrupted())
    dismiss_all_and_die(SIGINT);
  return status;
}
