// SPDX-License-Identifier: MIT

#include "advice.h"
#include "config.h"
#include "lib/base/text.h"
#include "lib/cli/arguments.h"
#include "lib/cli/install.h"
#include "lib/cli/program.h"
#include "runtime/entries/variables.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

// As env has them.
enum { EXIT_CANCELED = 125, EXIT_CANNOT_RUN = 126, EXIT_NOT_FOUND = 127 };

static const struct program program = {
    .name = "hugealign-run",
    .help = "Usage: hugealign-run [OPTION]... [--] COMMAND [ARG]...\n"
            "Run an untouched dynamic program with its code, its libraries' code and that of its\n"
            "child processes on huge pages.\n"
            "\n"
            "      --options STRING  the stub's options, such as file,log; sets HUGEALIGN\n"
            "      --heap            also put malloc's memory on transparent huge pages\n"
            "  -h, --help            print this help\n"
            "  -V, --version         print the version\n"
            "\n"
            "Exit status: that of COMMAND; 125 on misuse or if the option require is not met,\n"
            "126 if COMMAND cannot be run, 127 if it is not found.\n",
    .trouble_status = EXIT_CANCELED,
};

enum { OPTIONS = 256, HEAP };

static const struct option options[] = {
    {"options", required_argument, NULL, OPTIONS},
    {"heap", no_argument, NULL, HEAP},
    COMMON_OPTIONS,
};

static void set_variable(const char *name, const char *value) {
  if (setenv(name, value, 1) != 0)
    die("cannot set %s: %s", name, strerror(errno));
}

// Appends ITEM to the colon-separated variable NAME, unless an item there has MARK in it.
static void add_to_list(const char *name, const char *item, const char *mark) {
  const char *list = getenv(name);
  if (!list || !*list)
    set_variable(name, item);
  else if (!strstr(list, mark))
    set_variable(name, format("%s:%s", list, item));
}

static void load_our_library(void) {
  const char *library = find_own_file("tools/runtime/libhugealign-run.so",
                                      LIBDIR_FROM_BINDIR "/hugealign/libhugealign-run.so");
  if (strpbrk(library, ": "))
    die("%s: LD_PRELOAD cannot name a path with a colon or a space. Install hugealign elsewhere",
        library);
  add_to_list("LD_PRELOAD", library, "/libhugealign-run.so");
  // Otherwise AddressSanitizer refuses to start behind any preloaded library.
  add_to_list("ASAN_OPTIONS", ASAN_ANY_LINK_ORDER, "verify_asan_link_order=");
}

// Not "no-require", which would also cancel what is built into a child.
static const char *without_require(const char *words) {
  const char *kept = "";
  for (const char *word = strtok(copy_text(words), ","); word; word = strtok(NULL, ","))
    if (!options_from(word).require)
      kept = format("%s%s%s", kept, *kept ? "," : "", word);
  return kept;
}

static void pass_options(const char *command, const char *words) {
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
}

int main(int argc, char **argv) {
  start_program(&program);
  const char *words = NULL;
  for (int option; (option = next_option(argc, argv, "+:hV", options)) != -1;) {
    if (option == OPTIONS)
      words = stub_options_argument(words, optarg);
    else
      add_to_list("GLIBC_TUNABLES", "glibc.malloc.hugetlb=1", "glibc.malloc.hugetlb=");
  }
  if (optind == argc)
    die_of_misuse("name a command to run");

  pass_options(argv[optind], words ? words : getenv("HUGEALIGN"));
  load_our_library();
  execvp(argv[optind], argv + optind);
  int error = errno;
  complain("%s: %s", argv[optind], strerror(error));
  return error == ENOENT ? EXIT_NOT_FOUND : EXIT_CANNOT_RUN;
}
