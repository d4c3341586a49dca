// SPDX-License-Identifier: MIT

#include "lib/base/text.h"
#include "lib/cli/program.h"
#include "output.h"
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#define DIGITS "0123456789"

// People write \d, which POSIX would take for the letter d.
static const char *in_posix_terms(const char *pattern) {
  const char *posix = "";
  bool in_brackets = false;
  for (const char *at = pattern; *at;) {
    int length = at[0] == '\\' && at[1] && (!in_brackets || at[1] == 'd') ? 2 : 1;
    if (length == 2 && at[1] == 'd')
      posix = format("%s%s", posix, in_brackets ? "0-9" : "[0-9]");
    else
      posix = format("%s%.*s", posix, length, at);
    in_brackets = *at == '[' || (in_brackets && *at != ']');
    at += length;
  }
  return posix;
}

void compile_metric(struct metric *metric, const char *pattern) {
  if (metric->pattern)
    regfree(&metric->regex);
  metric->pattern = pattern;
  int error = regcomp(&metric->regex, in_posix_terms(pattern), REG_EXTENDED);
  char why[200];
  if (error && regerror(error, &metric->regex, why, sizeof why))
    die_of_misuse("--metric: '%s' is not a POSIX extended regular expression: %s", pattern, why);
  if (regexec(&metric->regex, "", 0, NULL, 0) == 0)
    die_of_misuse("--metric: '%s' matches any line. Add the words next to the figure", pattern);
}

// wrk prints 980.00us in one run and 1.02ms in the next.
static double scale_of(const char *unit) {
  static const struct {
    const char *name;
    double scale;
  } units[] = {{"ns", 1e-9},   {"us", 1e-6},   {"µs", 1e-6},  {"ms", 1e-3},
               {"k", 1e3},     {"K", 1e3},     {"M", 1e6},    {"G", 1e9},
               {"KB", 0x1p10}, {"MB", 0x1p20}, {"GB", 0x1p30}};
  for (size_t i = 0; i < COUNT_OF(units); i++) {
    size_t length = strlen(units[i].name);
    if (strncmp(unit, units[i].name, length) == 0 && !isalpha((unsigned char)unit[length]))
      return units[i].scale;
  }
  return 1;
}

// The last mark is the decimal one, unless it is a comma before three digits, or is repeated. All
// others separate thousands.
static const char *decimal_mark(const char *text, size_t length) {
  const char *point = memrchr(text, '.', length), *comma = memrchr(text, ',', length);
  if (point && comma)
    return point > comma ? point : comma;
  if (point)
    return memchr(text, '.', length) == point ? point : NULL;
  return comma && (strspn(comma + 1, DIGITS) != 3 || *text == '0') ? comma : NULL;
}

// Reads 12345.6, 12,345.6, 12345,6 or 1.2e4 from TEXT, up to END at most. Returns where it stopped.
static const char *parse_number(const char *text, const char *end, double *number) {
  size_t length = min_u64(strspn(text, DIGITS ".,"), end - text);
  while (!isdigit((unsigned char)text[length - 1]))
    length--;
  const char *mark = decimal_mark(text, length);
  char *plain = copy_text(text), *kept = plain, *rest;
  for (const char *at = text; at < end; at++)
    if (at >= text + length || at == mark || isdigit((unsigned char)*at))
      *kept++ = at == mark ? '.' : *at;
  *kept = '\0';
  *number = strtod(plain, &rest);
  return end - strlen(rest);
}

// The 99 of p99 is part of a name.
static bool starts_a_number(const char *start, const char *at) {
  return isdigit((unsigned char)at[*at == '.']) && (at == start || !isalnum((unsigned char)at[-1]));
}

// Counts up to LIMIT numbers from START to END, and keeps the last.
static void read_numbers(const char *start, const char *end, size_t limit,
                         struct reading *reading) {
  reading->numbers = 0;
  for (const char *at = start; at < end && reading->numbers < limit;) {
    if (at + (*at == '.') >= end || !starts_a_number(start, at)) {
      at++;
      continue;
    }
    double sign = at > start && at[-1] == '-' ? -1 : 1;
    at = parse_number(at, end, &reading->figure);
    reading->figure *= sign * scale_of(at);
    reading->numbers++;
  }
}

// The figure is in the first group; or else in the match; or else it is the next one on the line.
static void read_match(const char *text, const regmatch_t *found, struct reading *reading) {
  bool has_group = found[1].rm_so >= 0;
  read_numbers(text + found[has_group].rm_so, text + found[has_group].rm_eo, 2, reading);
  if (!reading->numbers && has_group)
    read_numbers(text + found[0].rm_so, text + found[0].rm_eo, 2, reading);
  if (!reading->numbers)
    read_numbers(text + found[0].rm_eo, text + strlen(text), 1, reading);
  reading->matches++;
}

void read_line(const struct metric *metric, const char *line, struct reading *reading) {
  struct scope scope = open_scope();
  regmatch_t found[2];
  for (const char *rest = line;
       *rest && regexec(&metric->regex, rest, 2, found, rest == line ? 0 : REG_NOTBOL) == 0;
       rest += found[0].rm_eo ? found[0].rm_eo : 1)
    read_match(rest, found, reading);
  close_scope(scope);
}

const char *fault_of_reading(const struct metric *metric, const struct reading *reading) {
  const char *option = format("--metric %s", shell_word(metric->pattern));
  if (!reading->matches)
    return format("%s has no match", option);
  if (reading->matches > 1)
    return format("%s has %zu matches, and must have one", option, reading->matches);
  if (!reading->numbers)
    return format("%s has a match, but no number is in it or after it", option);
  if (reading->numbers > 1)
    return format("%s matches several numbers: put the figure in parentheses", option);
  if (!(reading->figure > 1e-30 && reading->figure < 1e30))
    return format("%s finds %g, and a ratio takes figures above 0", option, reading->figure);
  return NULL;
}
