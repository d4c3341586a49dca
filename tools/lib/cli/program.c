// SPDX-License-Identifier: MIT

#include "program.h"

#include "config.h"
#include "lib/base/memory.h"
#include "lib/base/text.h"

#include <ctype.h>
#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define COMPLETE_OPTION "--complete"

static const char *help;
static bool lists_values; // for a shell's completion

void start_program(const struct program *program) {
  help = program->help;
  trouble_style.program_name = program->name;
  trouble_style.exit_status = program->trouble_status ? program->trouble_status : EXIT_TROUBLE;
  if (!program->defers_locale)
    use_utf8();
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

static _Noreturn void list_options(const char *short_options, const struct option *options) {
  static const char *const endings[] = {
      [no_argument] = "", [required_argument] = "=", [optional_argument] = "[=]"};
  for (const struct option *known = options; known->name; known++)
    printf("--%s%s\n", known->name, endings[known->has_arg]);
  for (const char *letter = short_options; *letter; letter++)
    if (isalnum((unsigned char)*letter))
      printf("-%c%s\n", *letter, letter[1] == ':' ? "=" : "");
  if (*short_options == '+')
    puts("COMMAND");
  exit(finish_program(EXIT_GOOD));
}

// Only the parser of an option's value knows its words. So the program is handed the option with an
// empty value, and ends in offer_values(), or else when it comes back for the next option.
static int ask_for_values(const char *name, const struct option *options) {
  for (const struct option *known = options; !lists_values && known->name; known++) {
    if (known->has_arg && strcmp(format("--%s", known->name), name) == 0) {
      lists_values = true;
      optarg = copy_text("");
      return known->val;
    }
  }
  exit(EXIT_GOOD);
}

void offer_values(const char *const *values, size_t count) {
  if (!lists_values)
    return;
  for (size_t i = 0; i < count; i++)
    puts(values[i]);
  exit(finish_program(EXIT_GOOD));
}

int next_option(int argc, char **argv, const char *short_options, const struct option *options) {
  if (argc == 2 && strcmp(argv[1], COMPLETE_OPTION) == 0)
    list_options(short_options, options);
  if (argc == 2 && strncmp(argv[1], COMPLETE_OPTION "=", sizeof COMPLETE_OPTION) == 0)
    return ask_for_values(argv[1] + sizeof COMPLETE_OPTION, options);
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

void complain(const char *pattern, ...) {
  char message[8192];
  va_list args;
  va_start(args, pattern);
  vsnprintf(message, sizeof message, pattern, args);
  va_end(args);
  fflush(stdout);
  fprintf(stderr, "%s: %s\n", trouble_style.program_name, printable(message));
}

void exit_with_trouble(bool points_to_help) {
  if (points_to_help)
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
