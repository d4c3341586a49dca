// SPDX-License-Identifier: 0BSD
//
// The option grammar, the same in HUGEALIGN, in a binary's note and on command lines.

#include "options.h"

#include "words.h"

// In the order of enum method and enum option_flag. Arrays, since pointers would need relocating.
static const char words[][8] = {"file",    "copy",  "hugetlb", "budget", "off",
                                "require", "force", "widen",   "libs",   "log"};
enum { WORD_BUDGET = METHOD_COUNT, WORD_FIRST_FLAG };

const char *method_name(enum method method) {
  return words[method];
}

// Moves METHOD to the end of the list, or out of it. The first that a string names starts a list.
static void set_method(struct options *options, unsigned method, bool wanted, bool *list_started) {
  unsigned kept = 0;
  for (unsigned i = 0; i < options->method_count && (*list_started || !wanted); i++)
    if (options->methods[i] != method)
      options->methods[kept++] = options->methods[i];
  if (wanted) {
    options->methods[kept++] = method;
    *list_started = true;
  }
  options->method_count = kept;
}

static bool apply_word(struct options *options, const char *word, bool *list_started) {
  const char *cleared = after_prefix(word, "no-");
  unsigned index = 0;
  const char *rest;
  while (!(rest = after_prefix(cleared ? cleared : word, words[index])))
    if (++index == COUNT_OF(words))
      return false;

  uint64_t value = 0;
  if (index == WORD_BUDGET && !cleared) {
    rest = *rest == '=' ? parse_digits(rest + 1, 10, &value) : NULL;
    if (!rest || (*rest && !is_word(rest, "ms")))
      return false;
  } else if (*rest && (index != METHOD_HUGETLB || cleared || *rest != '=' ||
                       !parse_size(rest + 1, &value) || !is_page_size(value))) {
    return false;
  }

  if (index == METHOD_HUGETLB)
    options->hugetlb_size = value;
  if (index < METHOD_COUNT) {
    set_method(options, index, !cleared, list_started);
  } else if (index == WORD_BUDGET) {
    options->budget_ms = value;
  } else {
    unsigned flag = 1U << (index - WORD_FIRST_FLAG);
    options->flags = cleared ? options->flags & ~flag : options->flags | flag;
  }
  return true;
}

// Environment files hand over blanks, carriage returns and quotes as they were typed.
static bool is_filler(char c) {
  return (unsigned char)c <= ' ' || c == '"' || c == '\'';
}

bool parse_options(struct options *options, const char *text, bad_word_handler *on_bad_word) {
  bool all_known = true;
  bool list_started = false;
  while (*text) {
    if (*text == ',' || is_filler(*text)) {
      text++;
      continue;
    }
    const char *start = text;
    char word[32];
    size_t length = 0;
    for (; *text && *text != ','; text++)
      if (!is_filler(*text) && length < sizeof word)
        word[length++] = *text;

    if (length < sizeof word) {
      word[length] = '\0';
      if (apply_word(options, word, &list_started))
        continue;
    }
    all_known = false;
    if (on_bad_word)
      on_bad_word(start, text - start);
  }
  return all_known;
}
