// SPDX-License-Identifier: MIT

#include "config.h"
#include "lib/base/text.h"
#include "lib/cli/install.h"
#include "lib/cli/program.h"
#include "lib/cli/recipe.h"
#include "toolchain.h"

#include <libgen.h>
#include <stdio.h>
#include <stdlib.h>
#include <wordexp.h>

static const struct program program = {
    .name = "hugealign-flags",
    .help = "Usage: hugealign-flags [OPTION]... [-- COMPILER [ARG]...]\n"
            "Print the link arguments that put a program's code on huge pages, for the linker\n"
            "that the compiler command runs. The default command is $CC $LDFLAGS.\n"
            "\n"
            "      --no-stub  only align and pad the code\n"
            "      --manual   link the stub without its constructor, for hugealign_apply()\n"
            "      --cflags   print instead the compiler argument that finds hugealign.h\n"
            "  -h, --help     print this help\n"
            "  -V, --version  print the version\n"
            "\n"
            "Exit status: 0 on success, 1 if the target or linker is not supported, 2 on misuse.\n",
};

enum { NO_STUB = 256, MANUAL, CFLAGS };

static const struct option options[] = {
    {"no-stub", no_argument, NULL, NO_STUB},
    {"manual", no_argument, NULL, MANUAL},
    {"cflags", no_argument, NULL, CFLAGS},
    COMMON_OPTIONS,
};

// Splits as make's shell would, but runs no command substitution.
static char **default_command(void) {
  static wordexp_t words;
  const char *compiler = getenv("CC"), *flags = getenv("LDFLAGS");
  const char *line = format("%s %s", compiler && *compiler ? compiler : "cc", flags ? flags : "");
  for (char *c = (char *)line; *c; c++)
    if (*c == '\n' || *c == '\r')
      *c = ' ';
  if (wordexp(line, &words, WRDE_NOCMD) != 0 || words.we_wordc == 0)
    die("cannot split $CC $LDFLAGS into words: %s. Give the command after --", line);
  return words.we_wordv;
}

static void print_flags(const struct recipe *recipe, const char *pull_stub) {
  const char *line = format("%s %s", recipe_flags(recipe, DEFAULT_PAGE_SIZE), recipe->pull_padding);
  if (recipe->needs_script) {
    const char *script = find_own_file("linker-scripts/hugealign-lld.ld",
                                       LIBDIR_FROM_BINDIR "/hugealign/hugealign-lld.ld");
    line = format("%s %s", line, shell_word(format("-Wl,-T,%s", script)));
  }
  printf("%s%s%s %s\n", line, *pull_stub ? " " : "", pull_stub,
         shell_word(
             find_own_file("tools/runtime/libhugealign.a", LIBDIR_FROM_BINDIR "/libhugealign.a")));
}

int main(int argc, char **argv) {
  start_program(&program);
  int choice = 0;
  for (int option; (option = next_option(argc, argv, "+:hV", options)) != -1; choice = option)
    if (choice && choice != option)
      die_of_misuse("--no-stub, --manual and --cflags exclude each other");
  if (choice == CFLAGS) {
    const char *header =
        find_own_file("tools/runtime/include/hugealign.h", INCLUDEDIR_FROM_BINDIR "/hugealign.h");
    puts(shell_word(format("-I%s", dirname((char *)header))));
    return finish_program(EXIT_GOOD);
  }

  char **command = optind < argc ? argv + optind : default_command();
  const char *obstacle = target_mismatch(command);
  const struct recipe *recipe = obstacle ? NULL : recipe_for_version(linker_version(command));
  if (!recipe) {
    complain("%s: %s", command[0],
             obstacle ? obstacle : "the linker is none of bfd, gold, lld and mold");
    return EXIT_FINDING;
  }
  print_flags(recipe, choice == NO_STUB ? "" : choice == MANUAL ? PULL_MANUAL_STUB : PULL_STUB);
  return finish_program(EXIT_GOOD);
}
