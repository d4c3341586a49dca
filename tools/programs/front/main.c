// SPDX-License-Identifier: MIT
//
// The front door. It only chooses one of the other programs, and becomes it.

#include "lib/base/text.h"
#include "lib/cli/install.h"
#include "lib/cli/program.h"
#include "lib/proc/path.h"

#include <ctype.h>
#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

#define FOR_EACH_SUBCOMMAND(TASK, X)                                                               \
  TASK("Build a program for huge pages")                                                           \
  X(flags, "     print the flags to link with")                                                    \
  X(check, "     check a binary's layout, as a gate in CI")                                        \
  X(order, "     list the hot functions of a profile, to link them together")                      \
  TASK("Speed up a program that others built")                                                     \
  X(collapse, "  put the memory of running processes on huge pages, from outside")                 \
  X(run, "       run a command with its code, heap or shared memory huge")                         \
  X(service, "   put a systemd service on huge pages")                                             \
  X(patch, "     rewrite a binary, so that it needs no launcher")                                  \
  TASK("See what happened, and whether it pays")                                                   \
  X(status, "    show what is huge in a running process, and why the rest is not")                 \
  X(doctor, "    find out what this machine allows")                                               \
  X(bench, "     measure a command with and without huge pages")

#define AS_HEADING(text) "\n" text ":\n"
#define AS_HELP_LINE(name, text) "  " #name text "\n"
#define SUBCOMMAND_HELP FOR_EACH_SUBCOMMAND(AS_HEADING, AS_HELP_LINE)

static const struct program program = {
    .name = "hugealign",
    .help = "Usage: hugealign SUBCOMMAND [ARG]...\n"
            "  or:  hugealign -- COMMAND [ARG]...\n"
            "Put large programs on huge pages. The second form runs COMMAND with a huge heap,\n"
            "as in: hugealign -- make -j8\n" SUBCOMMAND_HELP "\n"
            "  -h, --help     print this help; hugealign help SUBCOMMAND prints that one's\n"
            "  -V, --version  print the version\n",
};

#define AS_NOTHING(text)
#define AS_NAME(name, text) #name,
static const char *const subcommands[] = {FOR_EACH_SUBCOMMAND(AS_NOTHING, AS_NAME)};

static const struct option options[] = {COMMON_OPTIONS};

#define LONGEST_WORD 16

static bool same_letter(char a, char b) {
  return tolower((unsigned char)a) == tolower((unsigned char)b);
}

// How many letters must be added, dropped, changed or swapped to turn TYPED into NAME, whatever
// their case. SIZE_MAX if either is longer than any subcommand could be.
static size_t slips_between(const char *typed, const char *name) {
  size_t rows = strlen(typed), columns = strlen(name);
  if (rows > LONGEST_WORD || columns > LONGEST_WORD)
    return SIZE_MAX;
  // Between the first I letters of TYPED and the first J of NAME.
  size_t slips[LONGEST_WORD + 1][LONGEST_WORD + 1] = {0};
  for (size_t i = 0; i <= rows; i++) {
    for (size_t j = 0; j <= columns; j++) {
      if (!i || !j) {
        slips[i][j] = i + j;
        continue;
      }
      size_t fewest = min_u64(slips[i - 1][j], slips[i][j - 1]) + 1;
      fewest = min_u64(fewest, slips[i - 1][j - 1] + !same_letter(typed[i - 1], name[j - 1]));
      if (i > 1 && j > 1 && same_letter(typed[i - 1], name[j - 2]) &&
          same_letter(typed[i - 2], name[j - 1]))
        fewest = min_u64(fewest, slips[i - 2][j - 2] + 1);
      slips[i][j] = fewest;
    }
  }
  return slips[rows][columns];
}

// "doc" for doctor, or "benchmark" for bench.
static bool starts_alike(const char *typed, const char *name) {
  size_t length = min_u64(strlen(typed), strlen(name));
  return length > 1 && strncasecmp(typed, name, length) == 0;
}

// Allows one slip, or two in a long word. May return null.
static const char *nearest_subcommand(const char *typed) {
  const char *nearest = NULL;
  size_t allowed = strlen(typed) > 4 ? 2 : 1;
  for (size_t i = 0; i < COUNT_OF(subcommands); i++) {
    if (starts_alike(typed, subcommands[i]))
      return subcommands[i];
    size_t slips = slips_between(typed, subcommands[i]);
    if (slips <= allowed) {
      nearest = subcommands[i];
      allowed = slips - 1;
    }
  }
  return nearest;
}

static void require_subcommand(const char *typed) {
  for (size_t i = 0; i < COUNT_OF(subcommands); i++)
    if (strcmp(typed, subcommands[i]) == 0)
      return;
  const char *nearest = nearest_subcommand(typed);
  const char *advice = nearest ? format(" Did you mean '%s'?", nearest) : "";
  if (command_exists(typed))
    advice =
        format("%s To run it with a huge heap: hugealign -- %s ...", advice, shell_word(typed));
  die_of_misuse("'%s' is not a subcommand.%s", typed, advice);
}

// The program beside this one, and not the first on PATH, which may be of another release. Its path
// replaces the first of WORDS.
static _Noreturn void become(const char *subcommand, char **words) {
  require_subcommand(subcommand);
  const char *directory = own_directory();
  const char *path = joined(directory ? directory : "", "/", format("hugealign-%s", subcommand));
  words[0] = copy_text(path);
  execvp(path, words);
  die("%s", errno == ENOENT ? format("%s is not installed", path) : failure_text("run", path));
}

int main(int argc, char **argv) {
  start_program(&program);
  if (argc > 1 && strcmp(argv[1], "--") == 0)
    become("run", argv);
  next_option(argc, argv, "+:hV", options);
  if (argc > 1 && strcmp(argv[1], "help") != 0)
    become(argv[1], argv + 1);
  if (argc > 2)
    become(argv[2], (char *[]){NULL, "--help", NULL});
  fputs(program.help, stdout);
  return finish_program(EXIT_GOOD);
}
