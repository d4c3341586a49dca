// SPDX-License-Identifier: MIT

#include "lib/base/text.h"
#include "lib/cli/arguments.h"
#include "lib/cli/program.h"
#include "lib/proc/path.h"
#include "lib/proc/system.h"
#include "order.h"
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

// With fewer, the list is mostly chance.
#define FEWEST_SAMPLES 500

static const struct program program = {
    .name = "hugealign-order",
    .help = "Usage: hugealign-order [OPTION]... BINARY PERF.DATA... -o FILE\n"
            "  or:  hugealign-order [OPTION]... --compare LIST BINARY PERF.DATA...\n"
            "Write the list of the functions of BINARY, a program or library, that the recordings\n"
            "have seen run. A link that is given the list puts them together.\n"
            "\n"
            "  -o, --output FILE       write the list here\n"
            "      --compare LIST      say instead what share of the samples this list covers\n"
            "      --min-coverage PCT  with --compare, fail if it covers less\n"
            "      --format FORMAT     text or json, for the report\n"
            "  -h, --help              print this help\n"
            "  -V, --version           print the version\n"
            "\n"
            "Exit status: 0 on success, 1 below --min-coverage, 2 on misuse or unusable input.\n",
};

enum { COMPARE = 256, MIN_COVERAGE, FORMAT };

static const struct option options[] = {
    {"output", required_argument, NULL, 'o'},
    {"compare", required_argument, NULL, COMPARE},
    {"min-coverage", required_argument, NULL, MIN_COVERAGE},
    {"format", required_argument, NULL, FORMAT},
    COMMON_OPTIONS,
};

struct request {
  const char *output, *compared;
  double min_coverage; // in percent; negative if there is none
  bool json;
  const char *binary;
  char *const *recordings; // ends with a null
};

static struct request read_request(int argc, char **argv) {
  struct request request = {.min_coverage = -1};
  for (int option; (option = next_option(argc, argv, ":hVo:", options)) != -1;) {
    if (option == 'o')
      request.output = optarg;
    else if (option == COMPARE)
      request.compared = optarg;
    else if (option == MIN_COVERAGE)
      request.min_coverage = percent_argument("--min-coverage", optarg);
    else
      request.json = json_argument(optarg);
  }
  if (request.output && request.compared)
    die_of_misuse("--compare writes no list, so it excludes -o");
  if (request.min_coverage >= 0 && !request.compared)
    die_of_misuse("--min-coverage needs --compare LIST");
  if (argc - optind < 2 || !(request.compared || (request.output && *request.output)))
    die_of_misuse("name a binary, one or more recordings, and -o FILE or --compare LIST");
  const char *on_path = access(argv[optind], F_OK) == 0 ? NULL : find_in_path(argv[optind]);
  request.binary = on_path ? on_path : argv[optind];
  request.recordings = argv + optind + 1;
  return request;
}

static void open_profile(const char *path, struct profile *profile) {
  profile->path = path;
  const char *error = open_elf(AT_FDCWD, path, &profile->file).message;
  if (error)
    die("%s: %s. The binary comes first, and then the recordings", path, error);
  profile->functions = read_functions(&profile->file);
  if (!profile->functions.count)
    die("%s is stripped. Name the file as it was before strip: a recording of the stripped one "
        "will do",
        path);
  profile->samples_in = scoped(calloc(profile->functions.count, sizeof *profile->samples_in));
  struct patch_request request = {.page_size = thp_size(), .no_stub = true};
  if (prepare_patch(&request, &profile->file, &profile->realigned))
    renew_build_id(&request, &profile->realigned);
  if (lacks_function_sections(&profile->file))
    complain("warning: %s was compiled without -ffunction-sections, and no linker can order such "
             "code. Make sure that the build which takes the list has it",
             path);
}

// A mistyped command must not cost the binary or a recording.
static void check_output(const char *path) {
  char head[8] = "";
  int fd = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
  if (fd >= 0 && pread(fd, head, sizeof head, 0) > 0 &&
      (memcmp(head, ELFMAG, SELFMAG) == 0 || memcmp(head, "PERFILE2", sizeof head) == 0))
    die("-o %s: that is a binary or a recording, and not a list", path);
  close(fd);
}

static void read_profile(const struct request *request, struct profile *profile) {
  open_profile(request->binary, profile);
  for (char *const *path = request->recordings; *path; path++)
    read_recording(profile, *path);
  if (profile->samples < FEWEST_SAMPLES)
    die("only %" PRIu64 " samples are in %s, and a list takes at least %d. Record for longer, or "
        "faster, with perf record -F 20000",
        profile->samples, profile->path, FEWEST_SAMPLES);
  if (!profile->listable_samples)
    die("no sample is in a function that %s has a symbol for. Name the file as it was before strip",
        profile->path);
}

static int make_list(const struct request *request, struct profile *profile) {
  check_output(request->output);
  read_profile(request, profile);
  write_list(request->output, profile);
  print_report(profile, request->output, NULL, request->json);
  return EXIT_GOOD;
}

static int judge_list(const struct request *request, struct profile *profile) {
  struct order_entries list;
  const char *problem = read_order_entries(request->compared, &list);
  if (problem)
    die("--compare %s: %s", request->compared, problem);
  read_profile(request, profile);
  struct ranking missing = missing_from(profile, &list);
  print_report(profile, request->compared, &missing, request->json);
  uint64_t samples = profile->listable_samples;
  if (reaches_percent(samples - missing.samples, samples, request->min_coverage))
    return EXIT_GOOD;
  complain("%s covers less than %g%% of the samples. Write it anew, with -o in place of --compare",
           request->compared, request->min_coverage);
  return EXIT_FINDING;
}

int main(int argc, char **argv) {
  static struct profile profile;
  start_program(&program);
  struct request request = read_request(argc, argv);
  return finish_program(request.compared ? judge_list(&request, &profile)
                                         : make_list(&request, &profile));
}
