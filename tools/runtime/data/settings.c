// SPDX-License-Identifier: 0BSD

#include "settings.h"

// Ends TO after LENGTH characters, or at the end of FROM.
static void copy_word(char *to, const char *from, size_t length) {
  for (; length && *from; length--)
    *to++ = *from++;
  *to = '\0';
}

static void apply_data_switch(struct data_settings *settings, const char *word) {
  const char *cleared = after_prefix(word, "no-");
#define SET_IF_NAMED(name)                                                                         \
  if (is_word(cleared ? cleared : word, #name))                                                    \
    settings->name = !cleared;
  FOR_EACH_DATA_SWITCH(SET_IF_NAMED)
#undef SET_IF_NAMED
}

static void take_tmpfs(struct data_settings *settings, const char *value) {
  uint64_t fd, device;
  const char *colon = parse_digits(value, 10, &fd);
  if (colon && *colon == ':' && parse_digits(colon + 1, 10, &device)) {
    settings->tmpfs_fd = fd;
    settings->tmpfs_device = device;
  }
}

static void apply_data_word(struct data_settings *settings, const char *word) {
  const char *filters = after_prefix(word, "filters="), *spare = after_prefix(word, "spare=");
  const char *tmpfs = after_prefix(word, "tmpfs="), *path = after_prefix(word, "tmpfs-path=");
  const char *budget = after_prefix(word, "budget=");
  uint64_t number;
  if (filters && parse_digits(filters, 10, &number))
    settings->filters = number;
  else if (budget && parse_digits(budget, 10, &number))
    settings->budget_ms = number;
  else if (spare && parse_size(spare, &number))
    settings->spare = number;
  else if (tmpfs)
    take_tmpfs(settings, tmpfs);
  else if (path)
    copy_word(settings->tmpfs_path, path, sizeof settings->tmpfs_path - 1);
  else
    apply_data_switch(settings, word);
}

// A file has line ends, and an environment file hands over blanks and quotes as they were typed.
static bool ends_data_word(char c) {
  return (unsigned char)c <= ' ' || c == ',' || c == '"' || c == '\'';
}

void parse_data_settings(struct data_settings *settings, const char *text) {
  while (text && *text) {
    char word[sizeof settings->tmpfs_path];
    size_t length = 0;
    while (!ends_data_word(text[length]))
      length++;
    if (length && length < sizeof word) {
      copy_word(word, text, length);
      apply_data_word(settings, word);
    }
    text += length ? length : 1;
  }
}
