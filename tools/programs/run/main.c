// SPDX-License-Identifier: MIT

#include "advice.h"
#include "data.h"
#include "environment.h"
#include "lib/base/memory.h"
#include "lib/base/text.h"
#include "lib/cli/arguments.h"
#include "lib/cli/program.h"
#include "runtime/entries/variables.h"

#include "tmpfs.h"
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

// As env has them.
enum { EXIT_CANCELED = 125, EXIT_CANNOT_RUN = 126, EXIT_NOT_FOUND = 127 };

static const struct program program = {
    .name = "hugealign-run",
    .help = "Usage: hugealign-run [OPTION]... [--] COMMAND [ARG]...\n"
            "Run an untouched program with its code, its libraries' code and that of its child\n"
            "processes on huge pages.\n"
            "\n"
            "      --tmpfs           run it from shared huge copies of its large files, at their\n"
            "                        own paths, and not with a preloaded library\n"
            "      --with FILE       under --tmpfs, stage FILE and its libraries too\n"
            "      --user NAME       as root, set all up, and then run COMMAND as this user\n"
            "      --options STRING  the stub's options, such as file,log; sets HUGEALIGN\n"
            "      --heap            also put malloc's memory on transparent huge pages\n"
            "      --shared          also put large shared memory on them\n"
            "  -h, --help            print this help\n"
            "  -V, --version         print the version\n"
            "\n"
            "Exit status: that of COMMAND; 125 on misuse or if the option require is not met,\n"
            "126 if COMMAND cannot be run, 127 if it is not found.\n",
    .trouble_status = EXIT_CANCELED,
};

enum { TMPFS = 256, WITH, USER, OPTIONS, HEAP, SHARED };

static const struct option options[] = {
    {"tmpfs", no_argument, NULL, TMPFS},
    {"with", required_argument, NULL, WITH},
    {"user", required_argument, NULL, USER},
    {"options", required_argument, NULL, OPTIONS},
    {"heap", no_argument, NULL, HEAP},
    {"shared", no_argument, NULL, SHARED},
    COMMON_OPTIONS,
};

// Not "no-require", which would also cancel what is built into a child.
static const char *without_require(const char *words) {
  const char *kept = "";
  for (const char *word = strtok(copy_text(words), ","); word; word = strtok(NULL, ","))
    if (!options_from(word).require)
      kept = joined(kept, ",", word);
  return kept;
}

struct request {
  const char *words; // the stub's options; may be null
  bool stages, heap, shared;
  struct tmpfs_request tmpfs;
};

static void prepare_preloading(const char *command, const char *words) {
  struct options chosen = options_from(words);
  enum reach reach = chosen.off ? REACH_LIBRARY : advise(command, chosen.widen);
  if (chosen.require && !chosen.off && reach != REACH_OWN_STUB) {
    if (reach == REACH_NONE)
      die("require is not met");
    set_variable(REQUIRE_VARIABLE, "1");
    words = without_require(words);
  }
  if (words)
    set_variable("HUGEALIGN", words);
  if (!chosen.off && reach == REACH_LIBRARY)
    set_variable(ADVICE_VARIABLE, "1");
  preload("libhugealign-run.so");
}

// The loader's own mappings get the staged pages. All else takes code inside the process.
static bool needs_our_library(const struct options *chosen) {
  bool copies = false;
  for (unsigned i = 0; i < chosen->method_count; i++)
    copies |= traits_of(chosen->methods[i]).copies;
  return copies || chosen->widen;
}

static void prepare_staging(const char *command, const struct request *request) {
  const char *words = request->words ? request->words : "";
  if (!chooses_methods(words))
    words = joined("file", ",", words);
  struct options chosen = options_from(words);
  if (!chosen.off && !stage_command(command, &request->tmpfs, &chosen) && chosen.require)
    die("require is not met");
  set_variable("HUGEALIGN", without_require(words));
  if (!chosen.off && needs_our_library(&chosen))
    preload("libhugealign-run.so");
}

static void read_request(int argc, char **argv, struct request *request) {
  struct tmpfs_request *tmpfs = &request->tmpfs;
  for (int option; (option = next_option(argc, argv, "+:hV", options)) != -1;) {
    switch (option) {
    case TMPFS:
      request->stages = true;
      break;
    case WITH:
      tmpfs->with = with_one_more(tmpfs->with, tmpfs->with_count, sizeof *tmpfs->with);
      tmpfs->with[tmpfs->with_count++] = optarg;
      break;
    case USER:
      tmpfs->user = find_user(optarg);
      break;
    case OPTIONS:
      request->words = stub_options_argument(request->words, optarg);
      break;
    case HEAP:
      request->heap = true;
      break;
    default:
      request->shared = true;
    }
  }
  if (optind == argc)
    die_of_misuse("name a command to run");
  if (tmpfs->with_count && !request->stages)
    die_of_misuse("--with is for --tmpfs");
  if (tmpfs->user.name && geteuid() != 0 && tmpfs->user.uid != geteuid())
    die("--user: only root can become %s", tmpfs->user.name);
  if (geteuid() != 0)
    tmpfs->user.name = NULL;
  if (!request->words)
    request->words = getenv("HUGEALIGN");
}

int main(int argc, char **argv) {
  static struct request request;
  start_program(&program);
  read_request(argc, argv, &request);
  if (request.stages)
    prepare_staging(argv[optind], &request);
  prepare_data(request.heap, request.shared, options_from(request.words));
  const char *refusal = become(&request.tmpfs.user);
  if (refusal)
    die("%s", refusal);
  if (!request.stages)
    prepare_preloading(argv[optind], request.words);

  execvp(argv[optind], argv + optind);
  int error = errno;
  complain("%s: %s", argv[optind], error == ENOENT ? why_not_found(argv[optind]) : strerror(error));
  return error == ENOENT ? EXIT_NOT_FOUND : EXIT_CANNOT_RUN;
}
