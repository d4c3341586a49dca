// SPDX-License-Identifier: MIT

#include "arguments.h"

#include "config.h"
#include "lib/base/text.h"
#include "program.h"
#include "runtime/plan/words.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#define DIGITS "0123456789"

// "2 MiB" means 2MiB, but a blank between digits stays, so that "1 2" is not read as 12.
static const char *without_blanks(const char *text) {
  char *copy = copy_text(text);
  char *end = copy;
  for (; *text; text++)
    if (!isspace((unsigned char)*text) ||
        (end > copy && isdigit((unsigned char)end[-1]) && isdigit((unsigned char)text[1])))
      *end++ = *text;
  *end = '\0';
  return copy;
}

// Reads digits with up to two decimals after a point or comma, in hundredths. With three, the mark
// could as well separate thousands.
static const char *parse_hundredths(const char *text, uint64_t *hundredths) {
  uint64_t whole, fraction = 0;
  text = parse_digits(text, 10, &whole);
  if (!text || whole > UINT32_MAX)
    return NULL;
  if (*text == '.' || *text == ',') {
    size_t decimals = strspn(++text, DIGITS);
    if (decimals < 1 || decimals > 2)
      return NULL;
    text = parse_digits(text, 10, &fraction);
    fraction *= decimals == 1 ? 10 : 1;
  }
  *hundredths = whole * 100 + fraction;
  return text;
}

uint64_t size_argument(const char *option, const char *text) {
  const char *word = without_blanks(text);
  uint64_t size, hundredths;
  if (parse_size(word, &size))
    return size;
  const char *unit = parse_hundredths(word, &hundredths);
  if (unit && *unit && strchr("kmg", lower_case(*unit)) && parse_size(format("1%s", unit), &size) &&
      !__builtin_mul_overflow(size, hundredths, &size))
    return size / 100;
  die_of_misuse("%s: '%s' is not a size such as 2M, 1.5MiB, 2048kB, 2097152 or 0x200000", option,
                text);
}

uint64_t page_size_argument(const char *text) {
  uint64_t size = size_argument("--page-size", text);
  if (!is_page_size(size))
    die_of_misuse("--page-size: '%s' is %s, not a power of two from %s to %s", text,
                  size_text(size), size_text(MIN_PAGE_SIZE), size_text(MAX_PAGE_SIZE));
  return size;
}

const char *page_size_words(uint64_t page_size) {
  return page_size == DEFAULT_PAGE_SIZE ? "" : format(" --page-size %#" PRIx64, page_size);
}

uint64_t count_argument(const char *option, const char *text, uint64_t limit) {
  uint64_t count;
  const char *rest = parse_digits(without_blanks(text), 10, &count);
  if (!rest || *rest || count < 1 || count > limit)
    die_of_misuse("%s: '%s' is not a whole number from 1 to %" PRIu64, option, text, limit);
  return count;
}

double percent_argument(const char *option, const char *text) {
  char *word = (char *)without_blanks(text);
  char *comma = strchr(word, ',');
  if (comma)
    *comma = '.';
  char *rest;
  double percent = strtod(word, &rest);
  if (rest == word || rest != word + strspn(word, DIGITS ".") ||
      (*rest && strcmp(rest, "%") != 0) || percent > 100)
    die_of_misuse("%s: '%s' is not a percentage from 0 to 100", option, text);
  // JSON gives coverage from 0 to 1. A gate of 0.99 percent would pass nearly anything.
  if (!*rest && percent > 0 && percent <= 1 && strchr(word, '.'))
    die_of_misuse("%s: '%s' is ambiguous: write %g%% or %g%%", option, text, percent * 100,
                  percent);
  return percent;
}

size_t choice_argument(const char *option, const char *text, const char *const *names,
                       size_t count) {
  offer_values(names, count);
  const char *word = without_blanks(text);
  const char *list = names[0];
  for (size_t i = 0; i < count; i++) {
    if (is_word(word, names[i]))
      return i;
    list = i ? format("%s, %s", list, names[i]) : list;
  }
  die_of_misuse("%s: '%s' is none of %s", option, text, list);
}

bool json_argument(const char *text) {
  static const char *const formats[] = {"text", "json"};
  return choice_argument("--format", text, formats, COUNT_OF(formats)) == 1;
}

static void reject_word(const char *word, size_t length) {
  die_of_misuse("--options: '%.*s' is unknown or has a bad value. Separate these with commas: %s",
                (int)length, word, OPTION_WORDS);
}

const char *stub_options_argument(const char *earlier, const char *text) {
#define METHOD_AS_WORD(constant, word, ...) #word,
#define SWITCH_AS_WORD(word) #word,
  static const char *const words[] = {
      FOR_EACH_METHOD(METHOD_AS_WORD) FOR_EACH_SWITCH(SWITCH_AS_WORD) "budget=", "spare="};
  offer_values(words, COUNT_OF(words));
  parse_options(&DEFAULT_OPTIONS, text, reject_word);
  return earlier && *earlier ? format("%s,%s", earlier, text) : text;
}
