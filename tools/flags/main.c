// SPDX-License-Identifier: MIT

#include "cli/install.h"
#include "cli/program.h"
#include "cli/recipe.h"
#include "cli/text.h"
#include "config.h"
#include "toolchain.h"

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
            "  -h, --help     print this help\n"
            "  -V, --version  print the version\n"
            "\n"
            "Exit status: 0 on success, 1 if the target or linker is not supported, 2 on misuse.\n",
};

enum { NO_STUB = 256, MANUAL };

static const struct option options[] = {
    {"no-stub", no_argument, NULL, NO_STUB},
    {"manual", no_argument, NULL, MANUAL},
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
    const char *script =
        find_own_file("linker-scripts/hugealign-lld.ld", "hugealign/hugealign-lld.ld");
    line = format("%s %s", line, shell_word(format("-Wl,-T,%s", script)));
  }
  printf("%s%s%s %s\n", line, *pull_stub ? " " : "", pull_stub,
         shell_word(find_own_file("tools/stub/libhugealign.a", "libhugealign.a")));
}

int main(int argc, char **argv) {
  start_program(&program);
  int stub_choice = 0;
  for (int option; (option = next_option(argc, argv, "+:hV", options)) != -1; stub_choice = option)
    if (stub_choice && stub_choice != option)
      die_of_misuse("--no-stub and --manual exclude each other");

  char **command = optind < argc ? argv + optind : default_command();
  const char *obstacle = target_mismatch(command);
  const struct recipe *recipe = obstacle ? NULL : find_recipe(linker_run_by(command));
  if (!recipe) {
    complain("%s: %s", command[0],
             obstacle ? obstacle : "the linker is none of bfd, gold, lld and mold");
    return EXIT_FINDING;
  }
  print_flags(recipe, stub_choice == NO_STUB  ? ""
                      : stub_choice == MANUAL ? PULL_MANUAL_STUB
                                              : PULL_STUB);
  return finish_program(EXIT_GOOD);
}
