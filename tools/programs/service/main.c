// SPDX-License-Identifier: MIT

#include "lib/base/text.h"
#include "lib/cli/arguments.h"
#include "lib/cli/program.h"
#include "service.h"
#include <errno.h>
#include <string.h>
#include <sys/stat.h>

static const struct program program = {
    .name = "hugealign-service",
    .help = "Usage: hugealign-service enable [OPTION]... UNIT\n"
            "  or:  hugealign-service disable (UNIT | --all)\n"
            "  or:  hugealign-service check UNIT\n"
            "  or:  hugealign-service list\n"
            "Put a systemd service on huge pages. With no part named, enable runs\n"
            "hugealign-collapse beside the service, and changes nothing inside it.\n"
            "\n"
            "      --heap            collapse the heap from outside; it needs no restart\n"
            "      --shared          shared memory, by a preloaded library\n"
            "      --code MODE       code: tmpfs, preload or none\n"
            "      --tmpfs           the same as --code=tmpfs\n"
            "      --with FILE       the code of FILE and its libraries too\n"
            "      --options STRING  runtime options, such as widen or pack\n"
            "      --force           enable it even where that could harm the service\n"
            "      --all             disable every service\n"
            "      --print           only print what enable or disable would do\n"
            "      --format FORMAT   text or json\n"
            "      --user            refused: only the system's services are supported\n"
            "  -h, --help            print this help\n"
            "  -V, --version         print the version\n"
            "\n"
            "Exit status: 0 if all is well; 1 if check finds that the running service lacks what\n"
            "was enabled, or enable finds nothing to enable; 2 on trouble.\n",
};

// Those up to FORCE are for enable alone.
enum { CODE = 256, TMPFS, HEAP, SHARED, WITH, OPTIONS, FORCE, ALL, PRINT, FORMAT, USER };

static const struct option options[] = {
    {"heap", no_argument, NULL, HEAP},       {"shared", no_argument, NULL, SHARED},
    {"code", required_argument, NULL, CODE}, {"tmpfs", no_argument, NULL, TMPFS},
    {"with", required_argument, NULL, WITH}, {"options", required_argument, NULL, OPTIONS},
    {"force", no_argument, NULL, FORCE},     {"all", no_argument, NULL, ALL},
    {"print", no_argument, NULL, PRINT},     {"format", required_argument, NULL, FORMAT},
    {"user", no_argument, NULL, USER},       COMMON_OPTIONS,
};

enum action { ENABLE, DISABLE, CHECK, LIST, PREPARE };

static const struct {
  const char *name;
  int (*run)(const struct command_line *line);
} actions[] = {
    [ENABLE] = {"enable", enable_service},  [DISABLE] = {"disable", disable_services},
    [CHECK] = {"check", check_service},     [LIST] = {"list", list_services},
    [PREPARE] = {"prepare", run_companion},
};

static void take_option(int option, struct launch_request *request, struct command_line *line) {
  request->shared |= option == SHARED;
  line->wanted.is_forced |= option == FORCE;
  line->only_prints |= option == PRINT;
  if (option == HEAP)
    request->heap = HEAP_ALL;
  if (option == CODE || option == TMPFS)
    request->code = option == TMPFS ? CODE_TMPFS : code_argument(optarg);
  if (option == WITH && !add_named_file(&line->with, optarg))
    die("--with %s: %s", optarg, strerror(errno));
  if (option == OPTIONS)
    request->words = stub_options_argument(request->words, optarg);
  if (option == FORMAT)
    line->json = json_argument(optarg);
  if (option == USER)
    die("user units are not supported, since the companion must run as root. " USER_UNIT_ADVICE);
}

// The stub passes over blanks, line breaks and quotes among its options. The record has one line.
static const char *bare_words(const char *typed) {
  char *words = copy_text(typed), *end = words;
  for (; *typed; typed++)
    if (!is_filler(*typed))
      *end++ = *typed;
  *end = '\0';
  return words;
}

// The launcher's rule says which parts are named. But code is staged unless a mode is given.
static void decide_parts(struct launch_request request, struct command_line *line) {
  struct enabled *wanted = &line->wanted;
  wanted->options = request.words = bare_words(request.words ? request.words : "");
  struct options chosen = options_from(wanted->options);
  if (chosen.require)
    die_of_misuse("the option require would keep the service from starting. Use check instead");
  if (chosen.off)
    die_of_misuse("to leave the code alone, say --code=none in place of the option off");
  if (!request.code && line->with.count)
    request.code = CODE_TMPFS;
  struct launch_request parts = with_parts_decided(request);
  wanted->code =
      code_way_name(!request.code && parts.code == CODE_PRELOAD ? CODE_TMPFS : parts.code);
  wanted->heap = parts.heap != HEAP_NONE;
  wanted->shared = parts.shared;
  if (!wanted->heap && !enters_service(wanted))
    die_of_misuse("that leaves nothing to enable. Add --heap or --shared");
  if (parts.code == CODE_NONE && line->with.count)
    die_of_misuse("--with is of no use with --code=none");
}

static enum action find_action(const char *name) {
  for (size_t i = 0; i < COUNT_OF(actions); i++)
    if (strcmp(name, actions[i].name) == 0)
      return (enum action)i;
  die_of_misuse("%s: the first word must be enable, disable, check or list", name);
}

int main(int argc, char **argv) {
  static struct command_line line;
  start_program(&program);
  umask(022);
  struct launch_request request = {0};
  bool is_for_enable = false, all = false;
  for (int option; (option = next_option(argc, argv, ":hV", options)) != -1;) {
    take_option(option, &request, &line);
    is_for_enable |= option <= FORCE;
    all |= option == ALL;
  }
  if (optind == argc)
    die_of_misuse("say enable, disable, check or list");
  enum action action = find_action(argv[optind]);
  if (all && action != DISABLE)
    die_of_misuse("--all is for disable");
  if (argc - optind != (all || action == LIST ? 1 : 2))
    die_of_misuse(all || action == LIST ? "name no service after %s%s"
                                        : "name one service after %s%s",
                  actions[action].name, all ? " --all" : "");
  if (is_for_enable && action != ENABLE)
    die_of_misuse("--heap, --shared, --code, --with, --options and --force are for enable");
  if (line.only_prints && action > DISABLE)
    die_of_misuse("--print is for enable and disable");
  line.unit = argv[optind + 1];
  decide_parts(request, &line);
  return finish_program(actions[action].run(&line));
}
