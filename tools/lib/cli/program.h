// SPDX-License-Identifier: MIT
#ifndef HUGEALIGN_CLI_PROGRAM_H
#define HUGEALIGN_CLI_PROGRAM_H

// The shape that all the programs share: start, options, messages, exit.

#include <getopt.h>
#include <stdbool.h>
#include <stddef.h>

enum { EXIT_GOOD = 0, EXIT_FINDING = 1, EXIT_TROUBLE = 2 };

struct program {
  const char *name;
  const char *help;
  int trouble_status; // EXIT_TROUBLE unless set
  bool defers_locale; // until it prints: for a launcher, which matches no patterns
};

#define COMMON_OPTIONS                                                                             \
  {"help", no_argument, NULL, 'h'}, {"version", no_argument, NULL, 'V'}, {                         \
    0                                                                                              \
  }

void start_program(const struct program *program);

// getopt_long that deals with --help, --version, --complete and unknown options. SHORT_OPTIONS has
// h and V.
int next_option(int argc, char **argv, const char *short_options, const struct option *options);

// For the parser of an option's value. Under --complete=OPTION, prints VALUES and exits.
void offer_values(const char *const *values, size_t count);

// Returns STATUS, unless stdout could not be written.
int finish_program(int status);

// These write one line to stderr. Any text is safe to pass.
__attribute__((format(printf, 1, 2))) void complain(const char *pattern, ...);
#define die(...) (complain(__VA_ARGS__), exit_with_trouble(false))
#define die_of_misuse(...) (complain(__VA_ARGS__), exit_with_trouble(true))
_Noreturn void exit_with_trouble(bool points_to_help);

enum colour { RED = 31, GREEN = 32, YELLOW = 33 };

// TEXT in COLOUR if stdout is a terminal that wants it.
const char *painted(enum colour colour, const char *text);

#endif
