// SPDX-License-Identifier: MIT

#include "lib/base/text.h"
#include "lib/cli/arguments.h"
#include "lib/cli/program.h"
#include "lib/launch/request.h"
#include "service.h"
#include <errno.h>
#include <string.h>
#include <sys/stat.h>

static const struct program program = {
    .name = "hugealign-service",
    .help = "Usage: hugealign-service enable [OPTION]... UNIT\n"
            "  or:  hugealign-service disable|check UNIT\n"
            "Put a systemd service on huge pages, and leave its command, user and sandbox as they\n"
            "are. It takes effect at the service's next start.\n"
            "\n"
            "With none of the first four options, enable treats code, heap and shared memory.\n"
            "      --code MODE       tmpfs (the default), preload or none\n"
            "      --tmpfs           the same as --code=tmpfs\n"
            "      --heap            treat the heap\n"
            "      --shared          treat large shared memory\n"
            "      --with FILE       treat FILE and its libraries too\n"
            "      --options STRING  the stub's options, such as widen\n"
            "      --print           only print what enable or disable would do\n"
            "      --format FORMAT   text or json\n"
            "      --user            refused: it is for the system's services only\n"
            "  -h, --help            print this help\n"
            "  -V, --version         print the version\n"
            "\n"
            "Exit status: 0 if all is well; 1 if check finds that the running service lacks what\n"
            "was enabled, or enable finds nothing to enable; 2 on trouble.\n",
};

// Those up to OPTIONS are for enable alone.
enum { CODE = 256, TMPFS, HEAP, SHARED, WITH, OPTIONS, PRINT, FORMAT, USER };

static const struct option options[] = {
    {"code", required_argument, NULL, CODE}, {"tmpfs", no_argument, NULL, TMPFS},
    {"heap", no_argument, NULL, HEAP},       {"shared", no_argument, NULL, SHARED},
    {"with", required_argument, NULL, WITH}, {"options", required_argument, NULL, OPTIONS},
    {"print", no_argument, NULL, PRINT},     {"format", required_argument, NULL, FORMAT},
    {"user", no_argument, NULL, USER},       COMMON_OPTIONS,
};

enum action { ENABLE, DISABLE, CHECK, PREPARE };

static const struct {
  const char *name;
  int (*run)(const struct command_line *line);
} actions[] = {
    [ENABLE] = {"enable", enable_service},
    [DISABLE] = {"disable", disable_service},
    [CHECK] = {"check", check_service},
    [PREPARE] = {"prepare", prepare_service},
};

static void take_option(int option, struct command_line *line) {
  struct enabled *wanted = &line->wanted;
  switch (option) {
  case CODE:
    wanted->code = code_way_name(code_argument(optarg));
    break;
  case TMPFS:
    wanted->code = "tmpfs";
    break;
  case HEAP:
    wanted->heap = true;
    break;
  case SHARED:
    wanted->shared = true;
    break;
  case WITH:
    if (!add_named_file(&line->with, optarg))
      die("--with %s: %s", optarg, strerror(errno));
    break;
  case OPTIONS:
    wanted->options = stub_options_argument(wanted->options, optarg);
    break;
  case PRINT:
    line->only_prints = true;
    break;
  case FORMAT:
    line->json = json_argument(optarg);
    break;
  default:
    die("a user's service cannot have binds of root's. " USER_UNIT_ADVICE);
  }
}

// The stub passes over blanks, line breaks and quotes among its options. The record has one line.
static const char *bare_words(const char *typed) {
  char *words = copy_text(typed), *end = words;
  for (; *typed; typed++)
    if ((unsigned char)*typed > ' ' && !strchr("\"'", *typed))
      *end++ = *typed;
  *end = '\0';
  return words;
}

static void complete_wishes(struct command_line *line) {
  struct enabled *wanted = &line->wanted;
  if (!wanted->code && !wanted->heap && !wanted->shared)
    wanted->heap = wanted->shared = true;
  wanted->code = wanted->code ? wanted->code : "tmpfs";
  wanted->options = bare_words(wanted->options ? wanted->options : "");
  struct options chosen = options_from(wanted->options);
  if (chosen.require)
    die_of_misuse("the option require would keep the service from starting. Run check behind it");
  if (chosen.off)
    die_of_misuse("to leave the code alone, say --code=none in place of the option off");
  if (strcmp(wanted->code, "none") != 0)
    return;
  if (!wanted->heap && !wanted->shared)
    die_of_misuse("--code=none leaves nothing to enable. Add --heap or --shared");
  if (line->with.count)
    die_of_misuse("--with is of no use with --code=none");
}

static enum action find_action(const char *name) {
  for (size_t i = 0; i < COUNT_OF(actions); i++)
    if (strcmp(name, actions[i].name) == 0)
      return (enum action)i;
  die_of_misuse("%s: the first word must be enable, disable or check", name);
}

int main(int argc, char **argv) {
  static struct command_line line;
  start_program(&program);
  umask(022);
  bool has_wishes = false;
  for (int option; (option = next_option(argc, argv, ":hV", options)) != -1;) {
    take_option(option, &line);
    has_wishes |= option <= OPTIONS;
  }
  if (optind == argc)
    die_of_misuse("say enable, disable or check, and name a service");
  enum action action = find_action(argv[optind]);
  if (argc - optind != 2)
    die_of_misuse("name one service behind %s", actions[action].name);
  if (has_wishes && action != ENABLE)
    die_of_misuse("--code, --heap, --shared, --with and --options are for enable");
  if (line.only_prints && action == CHECK)
    die_of_misuse("--print is for enable and disable");
  line.unit = argv[optind + 1];
  complete_wishes(&line);
  return finish_program(actions[action].run(&line));
}
