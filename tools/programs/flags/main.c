// SPDX-License-Identifier: MIT

#include "config.h"
#include "flags.h"
#include "lib/base/text.h"
#include "lib/cli/arguments.h"
#include "lib/cli/install.h"
#include "lib/cli/program.h"
#include "lib/cli/recipe.h"
#include "lib/elf/facts.h"
#include "runtime/plan/heap_obstacle.h"
#include "runtime/plan/note.h"

#include <inttypes.h>
#include <libgen.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <wordexp.h>

static const struct program program = {
    .name = "hugealign-flags",
    .help = "Usage: hugealign-flags [OPTION]... [-- COMPILER [ARG]...]\n"
            "Print the link arguments that put a program's code on huge pages, for the linker\n"
            "that the compiler command runs. The default command is $CC $LDFLAGS.\n"
            "\n"
            "      --options STRING  build these options into the stub, such as file,log\n"
            "      --order FILE      put the functions in this list together\n"
            "      --no-stub         only align and pad the code\n"
            "      --manual          link the stub without its constructor, for hugealign_apply()\n"
            "      --page-size SIZE  align for this huge page size\n"
            "      --cflags          print instead the compiler argument that finds hugealign.h\n"
            "  -h, --help            print this help\n"
            "  -V, --version         print the version\n"
            "\n"
            "Exit status: 0 on success, 1 if the target or linker is not supported, 2 on misuse.\n",
};

enum { OPTIONS = 256, ORDER, NO_STUB, MANUAL, PAGE_SIZE_OPTION, CFLAGS };

static const struct option options[] = {
    {"options", required_argument, NULL, OPTIONS},
    {"order", required_argument, NULL, ORDER},
    {"no-stub", no_argument, NULL, NO_STUB},
    {"manual", no_argument, NULL, MANUAL},
    {"page-size", required_argument, NULL, PAGE_SIZE_OPTION},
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

struct request {
  int kind; // NO_STUB, MANUAL, CFLAGS, or 0 for the whole stub
  const char *options, *order;
  uint64_t page_size;
};

// Plain words pass any shell, make and the preprocessor.
static const char *built_in_options(const char *earlier, const char *typed) {
  const char *words = plain_options(stub_options_argument(earlier, typed));
  if (strlen(words) >= NOTE_OPTIONS_SIZE)
    die_of_misuse("--options: they are longer than the limit of %d bytes", NOTE_OPTIONS_SIZE - 1);
  return words;
}

static struct request read_request(int argc, char **argv) {
  struct request request = {.page_size = DEFAULT_PAGE_SIZE};
  for (int option; (option = next_option(argc, argv, "+:hV", options)) != -1;) {
    if (option == OPTIONS)
      request.options = built_in_options(request.options, optarg);
    else if (option == ORDER)
      request.order = optarg;
    else if (option == PAGE_SIZE_OPTION)
      request.page_size = page_size_argument(optarg);
    else if (request.kind && request.kind != option)
      die_of_misuse("--no-stub, --manual and --cflags exclude each other");
    else
      request.kind = option;
  }
  if (request.options && request.kind == NO_STUB)
    die_of_misuse("--options is for the stub, so it excludes --no-stub");
  return request;
}

static const char *pull_flag(const struct request *request) {
  if (request->kind == NO_STUB)
    return "";
  return request->kind == MANUAL ? PULL_MANUAL_STUB : PULL_STUB;
}

// For what differs from the archive as it was built.
static const char *settings_arguments(const struct request *request, const struct recipe *recipe) {
  const char *defines = "";
  if (request->options && *pull_flag(request))
    defines = format(" -DHUGEALIGN_OPTIONS=%s", request->options);
  if (request->page_size != DEFAULT_PAGE_SIZE)
    defines = format("%s -DHUGEALIGN_PAGE_SIZE=%#" PRIx64 " -DHUGEALIGN_LINKER_%s", defines,
                     request->page_size, recipe->linker);
  if (!*defines)
    return "";
  const char *source =
      find_own_file("tools/runtime/settings.S", LIBDIR_FROM_BINDIR "/hugealign/settings.S");
  return format("%s%s", shell_word(source), defines);
}

static void print_flags(const struct request *request, const struct recipe *recipe,
                        char *const *command) {
  const char *script = find_own_file("linker-scripts/hugealign-lld.ld",
                                     LIBDIR_FROM_BINDIR "/hugealign/hugealign-lld.ld");
  const char *archive =
      find_own_file("tools/runtime/libhugealign.a", LIBDIR_FROM_BINDIR "/libhugealign.a");
  const char *line = layout_flags(recipe, request->page_size);
  if (needs_base_flag(CPU, request->page_size) && kind_of_link(command).is_fixed)
    line = joined(line, " ", base_flag(recipe, request->page_size));
  line = joined(line, " ", padding_flags(recipe, dirname(copy_text(script))));
  if (request->order)
    line = joined(line, " ", order_arguments(request->order, recipe));
  line = joined(line, " ", pull_flag(request));
  line = joined(line, " ", settings_arguments(request, recipe));
  puts(joined(line, " ", shell_word(archive)));
}

int main(int argc, char **argv) {
  start_program(&program);
  struct request request = read_request(argc, argv);
  if (request.kind == CFLAGS) {
    const char *header =
        find_own_file("tools/runtime/include/hugealign.h", INCLUDEDIR_FROM_BINDIR "/hugealign.h");
    printf("%s%s\n", shell_word(format("-I%s", dirname((char *)header))),
           request.order ? " " FUNCTION_SECTIONS : "");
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
  struct options built_in = options_from(request.options);
  if (needs_heap_code(&built_in) && !kind_of_link(command).is_dynamic_program)
    complain("%s", heap_obstacle_text(HEAP_NO_DYNAMIC_PROGRAM));
  print_flags(&request, recipe, command);
  return finish_program(EXIT_GOOD);
}
