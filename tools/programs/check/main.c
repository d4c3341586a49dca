// SPDX-License-Identifier: MIT

#include "config.h"
#include "lib/base/memory.h"
#include "lib/cli/arguments.h"
#include "lib/cli/program.h"
#include "walk.h"

#include <string.h>

// As meson, automake and our CMake function report a skipped test.
#define EXIT_SKIPPED 77

static const struct program program = {
    .name = "hugealign-check",
    .help = "Usage: hugealign-check [OPTION]... PATH...\n"
            "Check that the code of ELF programs and libraries can be on huge pages.\n"
            "Directories are searched recursively. A bare name that is not here is looked up in\n"
            "$PATH. No file is run.\n"
            "\n"
            "      --page-size SIZE    judge for this huge page size\n"
            "      --min-coverage PCT  require this coverage instead of an exact layout\n"
            "      --widen             count windows that also hold read-only data\n"
            "      --form FORM         require the form stub, layout or manual\n"
            "      --options LIST      require these built-in options, such as file,heap\n"
            "      --require-stub      fail a file that has no hugealign stub\n"
            "      --order FILE        fail unless the functions in this list lie together\n"
            "      --fatal-warnings    make warnings errors\n"
            "      --skip-static       pass over a static library, which has no layout\n"
            "      --ignore RULE       leave out a rule, or several with commas between\n"
            "      --min-text SIZE     in directories, skip files with less code (default 1M)\n"
            "      --exclude GLOB      in directories, skip what matches\n"
            "      --format FORMAT     text, json, junit or github\n"
            "      --map               draw the segments against the window boundaries\n"
            "  -q, --quiet             print only the files that fail\n"
            "  -h, --help              print this help\n"
            "  -V, --version           print the version\n"
            "\n"
            "Errors: load-align, text-start, text-tail, min-coverage, congruence, relro,\n"
            "address-zero, entry, textrel, no-stub, stale-stub, wrong-form, bad-options,\n"
            "missing-option, lost-heap, order.\n"
            "Warnings: stale-order, idle-heap, mixed-align, small-text.\n"
            "Exit status: 0 if all pass, 1 if one fails, 2 on misuse or unreadable input,\n"
            "77 if the named files are for a platform without hugealign.\n",
};

enum {
  PAGE_SIZE_OPTION = 256,
  MIN_COVERAGE,
  FORM,
  OPTIONS,
  ORDER,
  IGNORE,
  MIN_TEXT,
  EXCLUDE,
  FORMAT
};

static struct scan scan = {
    .policy = {.page_size = DEFAULT_PAGE_SIZE, .min_coverage = -1, .form = FORM_ANY},
    .reporter = &text_reporter,
    .min_text = 1 << 20,
};

static const struct option options[] = {
    {"page-size", required_argument, NULL, PAGE_SIZE_OPTION},
    {"min-coverage", required_argument, NULL, MIN_COVERAGE},
    {"widen", no_argument, &scan.policy.widen, true},
    {"form", required_argument, NULL, FORM},
    {"options", required_argument, NULL, OPTIONS},
    {"require-stub", no_argument, &scan.policy.require_stub, true},
    {"order", required_argument, NULL, ORDER},
    {"fatal-warnings", no_argument, &scan.policy.fatal_warnings, true},
    {"skip-static", no_argument, &scan.skips_static, true},
    {"ignore", required_argument, NULL, IGNORE},
    {"min-text", required_argument, NULL, MIN_TEXT},
    {"exclude", required_argument, NULL, EXCLUDE},
    {"format", required_argument, NULL, FORMAT},
    {"map", no_argument, &scan.presentation.map, true},
    {"quiet", no_argument, NULL, 'q'},
    COMMON_OPTIONS,
};

static void ignore_rules(char *list) {
  for (char *c = list; (c = strchr(c, '_'));)
    *c = '-';
  for (const char *name = strtok(list, ", "); name; name = strtok(NULL, ", "))
    scan.policy.ignored[choice_argument("--ignore", name, rule_names, RULE_COUNT)] = true;
}

// Shell completion types "./lib/" for what the scan calls "lib".
static void add_exclude(char *pattern) {
  for (size_t length = strlen(pattern); length > 1 && pattern[length - 1] == '/';)
    pattern[--length] = '\0';
  APPEND(scan.excludes, scan.exclude_count, strncmp(pattern, "./", 2) == 0 ? pattern + 2 : pattern);
}

static const struct reporter *reporter_named(const char *name) {
  static const char *const names[] = {"text", "json", "junit", "github"};
  static const struct reporter *const reporters[] = {&text_reporter, &json_reporter,
                                                     &junit_reporter, &github_reporter};
  return reporters[choice_argument("--format", name, names, COUNT_OF(names))];
}

static enum form form_named(const char *name) {
  static const char *const names[] = {
      [FORM_STUB] = "stub", [FORM_LAYOUT] = "layout", [FORM_MANUAL] = "manual"};
  return choice_argument("--form", name, names, COUNT_OF(names));
}

static void read_order(const char *path) {
  const char *problem = read_order_entries(path, &scan.policy.order);
  if (problem)
    die("--order %s: %s", path, problem);
  scan.policy.order_path = path;
}

static void read_options(int argc, char **argv) {
  for (int option; (option = next_option(argc, argv, ":hVq", options)) != -1;) {
    switch (option) {
    case PAGE_SIZE_OPTION:
      scan.policy.page_size = page_size_argument(optarg);
      break;
    case MIN_COVERAGE:
      scan.policy.min_coverage = percent_argument("--min-coverage", optarg);
      break;
    case FORM:
      scan.policy.form = form_named(optarg);
      break;
    case OPTIONS:
      scan.policy.options = plain_options(stub_options_argument(scan.policy.options, optarg));
      if (!scan.policy.options[strspn(scan.policy.options, ",")])
        die_of_misuse("--options: name at least one, such as file");
      break;
    case ORDER:
      read_order(optarg);
      break;
    case IGNORE:
      ignore_rules(optarg);
      break;
    case MIN_TEXT:
      scan.min_text = size_argument("--min-text", optarg);
      break;
    case EXCLUDE:
      add_exclude(optarg);
      break;
    case FORMAT:
      scan.reporter = reporter_named(optarg);
      break;
    case 'q':
      scan.presentation.quiet = true;
    }
  }
  if (scan.policy.options && scan.policy.form == FORM_LAYOUT)
    die_of_misuse("--options is for the stub, so it excludes --form layout");
  if (optind == argc)
    die_of_misuse("name a file or directory to check");
}

int main(int argc, char **argv) {
  start_program(&program);
  read_options(argc, argv);
  for (int i = optind; i < argc; i++)
    scan_path(&scan, argv[i]);
  end_scan(&scan);

  if (scan.totals.unreadable)
    return finish_program(EXIT_TROUBLE);
  if (scan.found_a_subject)
    return finish_program(scan.totals.failed ? EXIT_FINDING : EXIT_GOOD);
  if (scan.named_a_foreign_file)
    return finish_program(EXIT_SKIPPED);
  complain("found no file to judge. Name one, or see --min-text and --exclude");
  return finish_program(EXIT_TROUBLE);
}
