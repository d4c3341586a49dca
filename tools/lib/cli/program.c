// SPDX-License-Identifier: MIT

#include "program.h"

#include "config.h"
#include "lib/base/text.h"
#include "lib/base/trouble.h"

#include <errno.h>
#include <locale.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const char *help;

void start_program(const struct program *program) {
  help = program->help;
  trouble_style.program_name = program->name;
  trouble_style.exit_status = program->trouble_status ? program->trouble_status : EXIT_TROUBLE;
  // Reports are UTF-8 whatever the user's locale is.
  setlocale(LC_CTYPE, "C.UTF-8");
}

// getopt would read -heap as -h, and -o=FILE as a file whose name starts with =.
static void refuse_near_miss(const char *word, const struct option *options) {
  if (word[0] != '-' || !word[1])
    return;
  size_t length = strcspn(word + 1, "=");
  for (const struct option *known = options; known->name; known++) {
    if (strlen(known->name) == length && strncmp(known->name, word + 1, length) == 0)
      die_of_misuse("%s: a long option takes two dashes", word);
    if (known->val == word[1] && known->has_arg && word[2] == '=')
      die_of_misuse("%s: write a space in place of the =", word);
  }
}

int next_option(int argc, char **argv, const char *short_options, const struct option *options) {
  opterr = 0;
  int before = optind;
  // getopt passes over operands, unless it is to stop at the first.
  int next = optind;
  while (*short_options != '+' && next < argc && argv[next][0] != '-')
    next++;
  if (next < argc)
    refuse_near_miss(argv[next], options);
  int option = getopt_long(argc, argv, short_options, options, NULL);
  if (option == 'h' || option == 'V') {
    fputs(option == 'h' ? help : format("%s " VERSION "\n", trouble_style.program_name), stdout);
    exit(finish_program(EXIT_GOOD));
  }
  if (option == ':')
    die_of_misuse("%s needs a value", argv[optind - 1]);
  if (option == '?') {
    bool is_long = optind > before && strncmp(argv[optind - 1], "--", 2) == 0;
    const char *typed = is_long ? argv[optind - 1] : format("-%c", optopt);
    die_of_misuse(is_long && optopt ? "%s: this option takes no value"
                                    : "%s: unknown or ambiguous option",
                  typed);
  }
  return option;
}

int finish_program(int status) {
  if (fflush(stdout) != 0 || ferror(stdout))
    die("cannot write to standard output: %s", strerror(errno));
  return status;
}

__attribute__((format(printf, 1, 0))) static void write_message(const char *pattern, va_list args) {
  char message[8192];
  vsnprintf(message, sizeof message, pattern, args);
  fflush(stdout);
  fprintf(stderr, "%s: %s\n", trouble_style.program_name, printable(message));
}

void complain(const char *pattern, ...) {
  va_list args;
  va_start(args, pattern);
  write_message(pattern, args);
  va_end(args);
}

void die(const char *pattern, ...) {
  va_list args;
  va_start(args, pattern);
  write_message(pattern, args);
  va_end(args);
  exit(trouble_style.exit_status);
}

void die_of_misuse(const char *pattern, ...) {
  va_list args;
  va_start(args, pattern);
  write_message(pattern, args);
  va_end(args);
  fprintf(stderr, "Try '%s --help' for more information.\n", trouble_style.program_name);
  exit(trouble_style.exit_status);
}

const char *painted(enum colour colour, const char *text) {
  const char *refusal = getenv("NO_COLOR");
  const char *terminal = getenv("TERM");
  if ((refusal && *refusal) || (terminal && strcmp(terminal, "dumb") == 0) ||
      !isatty(STDOUT_FILENO))
    return text;
  return format("\033[1;%dm%s\033[0m", colour, text);
}
