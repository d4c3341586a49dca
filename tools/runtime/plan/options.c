// SPDX-License-Identifier: 0BSD
//
// The option grammar, the same in HUGEALIGN, in a binary's note and on command lines. Several such
// strings apply on top of each other, so each must be able to undo the one before: "no-" clears a
// word, and the first method that a string names starts a new list of methods.

#include "options.h"

#define MAX_WORD_LENGTH 31

// [no-]NAME[=VALUE]
struct option_word {
  bool cleared;
  const char *name;
  const char *value; // null if there is no "="
};

OUT_OF_LINE static struct option_word split_word(char *text) {
  const char *cleared_name = after_prefix(text, "no-");
  struct option_word word = {cleared_name != NULL, cleared_name ? cleared_name : text, NULL};
  while (*text && *text != '=')
    text++;
  if (*text) {
    *text = '\0';
    word.value = text + 1;
  }
  return word;
}

static void remove_method(struct options *options, enum method method) {
  unsigned kept = 0;
  for (unsigned i = 0; i < options->method_count; i++)
    if (options->methods[i] != method)
      options->methods[kept++] = options->methods[i];
  options->method_count = kept;
}

static bool set_method(struct options *options, enum method method, struct option_word word,
                       bool *list_started) {
  uint64_t size = 0;
  if (word.value &&
      !(method == METHOD_HUGETLB && parse_size(word.value, &size) && is_page_size(size)))
    return false;
  if (!word.cleared && !*list_started) {
    *list_started = true;
    options->method_count = 0;
    options->hugetlb_size = 0;
  }
  remove_method(options, method);
  if (!word.cleared)
    options->methods[options->method_count++] = method;
  if (method == METHOD_HUGETLB)
    options->hugetlb_size = size;
  return true;
}

static bool set_budget(struct options *options, struct option_word word) {
  uint64_t milliseconds = 0;
  if (!word.cleared) {
    const char *unit = word.value ? parse_digits(word.value, 10, &milliseconds) : NULL;
    if (!unit || (*unit && !is_word(unit, "ms")))
      return false;
  }
  options->budget_ms = milliseconds;
  return true;
}

static bool set_spare(struct options *options, struct option_word word) {
  uint64_t size = 0;
  if (!word.cleared && !(word.value && parse_size(word.value, &size)))
    return false;
  options->spare = size;
  options->has_spare = !word.cleared;
  return true;
}

static bool *switch_named(struct options *options, const char *name) {
#define AS_WORD(word) #word "\0"
#define AS_OFFSET(word) offsetof(struct options, word),
  static const uint8_t offsets[] = {FOR_EACH_SWITCH(AS_OFFSET)};
  for (unsigned i = 0; i < COUNT_OF(offsets); i++)
    if (is_word(name, nth_string(FOR_EACH_SWITCH(AS_WORD), i)))
      return (bool *)((char *)options + offsets[i]);
#undef AS_WORD
#undef AS_OFFSET
  return NULL;
}

static bool apply_word(struct options *options, struct option_word word, bool *list_started) {
  if (word.cleared && word.value)
    return false;
  for (int method = 0; method < METHOD_COUNT; method++)
    if (is_word(word.name, method_name(method)))
      return set_method(options, method, word, list_started);
  if (is_word(word.name, "budget"))
    return set_budget(options, word);
  if (is_word(word.name, "spare"))
    return set_spare(options, word);
  bool *setting = switch_named(options, word.name);
  if (!setting || word.value)
    return false;
  *setting = !word.cleared;
  return true;
}

bool parse_options(struct options *options, const char *text, bad_word_handler *on_bad_word) {
  bool all_known = true;
  bool list_started = false;
  while (text && *text) {
    if (*text == ',' || is_filler(*text)) {
      text++;
      continue;
    }
    const char *start = text;
    char word[MAX_WORD_LENGTH + 2] = "";
    size_t length = 0;
    for (; *text && *text != ','; text++)
      if (!is_filler(*text) && length <= MAX_WORD_LENGTH)
        word[length++] = *text;
    if (length <= MAX_WORD_LENGTH && apply_word(options, split_word(word), &list_started))
      continue;
    all_known = false;
    if (on_bad_word)
      on_bad_word(start, text - start);
  }
  return all_known;
}
