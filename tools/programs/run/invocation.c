// SPDX-License-Identifier: MIT

#include "lib/base/memory.h"
#include "lib/cli/arguments.h"
#include "lib/cli/program.h"
#include "run.h"
#include <stdlib.h>

static const struct program program = {
    .name = "hugealign-run",
    .help = "Usage: hugealign-run [OPTION]... [--] COMMAND [ARG]...\n"
            "Run an unmodified program, and its child processes, on huge pages. If no option\n"
            "names the heap, shared memory or code, that means the heap.\n"
            "\n"
            "      --heap[=malloc]   put large private memory on them, whoever allocates it;\n"
            "                        with =malloc, only set glibc's tunable\n"
            "      --shared          put large shared memory on them\n"
            "      --code WAY        tmpfs: run the code from huge copies that processes share\n"
            "                        preload: remap it by a library, which mostly copies it\n"
            "                        none: leave the code alone\n"
            "      --tmpfs           the same as --code=tmpfs\n"
            "      --with FILE       under --tmpfs, stage FILE and its libraries too\n"
            "      --user NAME       as root, run COMMAND as this user\n"
            "      --options STRING  option words, such as widen,log; sets HUGEALIGN\n"
            "      --dry-run         print the plan, and run nothing\n"
            "      --format FORMAT   of the plan: text or json\n"
            "  -h, --help            print this help\n"
            "  -V, --version         print the version\n"
            "\n"
            "Exit status: that of COMMAND; 125 on misuse or if the option require is not met,\n"
            "126 if COMMAND cannot be run, 127 if it is not found.\n",
    .trouble_status = EXIT_CANCELED,
    .defers_locale = true,
};

enum { CODE = 256, TMPFS, WITH, USER, OPTIONS, HEAP, SHARED, DRY_RUN, FORMAT };

static const struct option options[] = {
    {"code", required_argument, NULL, CODE},       {"tmpfs", no_argument, NULL, TMPFS},
    {"with", required_argument, NULL, WITH},       {"user", required_argument, NULL, USER},
    {"options", required_argument, NULL, OPTIONS}, {"heap", optional_argument, NULL, HEAP},
    {"shared", no_argument, NULL, SHARED},         {"dry-run", no_argument, NULL, DRY_RUN},
    {"format", required_argument, NULL, FORMAT},   COMMON_OPTIONS,
};

static void choose_way(struct launch_request *request, enum code_way way) {
  if (request->code && request->code != way)
    die_of_misuse("--code: name only one of %s and %s", code_way_name(request->code),
                  code_way_name(way));
  request->code = way;
}

static void take_option(struct invocation *invocation, int option) {
  static const char *const heap_ways[] = {"all", "malloc"};
  struct launch_request *request = &invocation->request;
  switch (option) {
  case CODE:
  case TMPFS:
    choose_way(request, option == TMPFS ? CODE_TMPFS : code_argument(optarg));
    break;
  case WITH:
    APPEND(request->with, request->with_count, optarg);
    break;
  case USER:
    invocation->user = user_argument(optarg);
    break;
  case OPTIONS:
    request->words = stub_options_argument(request->words, optarg);
    invocation->has_options = true;
    break;
  case HEAP:
    request->heap = optarg && choice_argument("--heap", optarg, heap_ways, COUNT_OF(heap_ways))
                        ? HEAP_MALLOC
                        : HEAP_ALL;
    break;
  case SHARED:
    request->shared = true;
    break;
  case DRY_RUN:
    invocation->is_dry_run = request->lists_libraries = true;
    break;
  default:
    invocation->json = json_argument(optarg);
  }
}

void read_invocation(int argc, char **argv, struct invocation *invocation) {
  start_program(&program);
  for (int option; (option = next_option(argc, argv, "+:hV", options)) != -1;)
    take_option(invocation, option);
  struct launch_request *request = &invocation->request;
  if (optind == argc)
    die_of_misuse("name a command to run");
  if (request->with_count && request->code != CODE_TMPFS)
    die_of_misuse("--with is for --tmpfs");
  if (invocation->json && !invocation->is_dry_run)
    die_of_misuse("--format is for --dry-run");
  if (!request->words)
    request->words = getenv("HUGEALIGN");
  invocation->command = argv + optind;
  request->command = argv[optind];
}
