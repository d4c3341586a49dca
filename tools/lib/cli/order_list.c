// SPDX-License-Identifier: MIT
//
// Each line stands by itself, so that people can sort and merge lists.

#include "order_list.h"
#include "lib/base/memory.h"
#include "lib/base/text.h"
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#define MAX_LIST_BYTES (256 << 20)
#define BLANKS " \t"
#define BYTE_ORDER_MARK "\xef\xbb\xbf"

static int by_name(const void *first, const void *second) {
  const struct order_entry *a = first, *b = second;
  return a->is_bare != b->is_bare ? a->is_bare - b->is_bare : strcmp(a->name, b->name);
}

static const char *read_text(const char *path, char **text) {
  struct stat status;
  if (stat(path, &status) != 0)
    return strerror(errno);
  if (!S_ISREG(status.st_mode) || status.st_size > MAX_LIST_BYTES)
    return format("is not a regular file of at most %s", size_text(MAX_LIST_BYTES));
  FILE *file = fopen(path, "re");
  if (!file)
    return strerror(errno);
  *text = scoped(calloc(status.st_size + 1, 1));
  size_t size = fread(*text, 1, status.st_size, file);
  fclose(file);
  if (strlen(*text) != size)
    return "is not UTF-8 text. If it was saved as UTF-16, save it as UTF-8";
  return NULL;
}

static bool starts_with(const char *text, const char *start) {
  return strncmp(text, start, strlen(start)) == 0;
}

static char *first_word_of(char *line) {
  line += starts_with(line, BYTE_ORDER_MARK) ? strlen(BYTE_ORDER_MARK) : 0;
  return line + strspn(line, BLANKS);
}

static const char *problem_with(const char *line) {
  if (starts_with(line, "<<<<<<< ") || starts_with(line, ">>>>>>> "))
    return "has the markers of a merge conflict. Delete them, and keep the lines of both sides";
  if (starts_with(line, ORDER_LIST_HEADING) &&
      strtol(line + strlen(ORDER_LIST_HEADING), NULL, 10) > ORDER_LIST_VERSION)
    return "is of a later version than this hugealign can read";
  return NULL;
}

static void cut_comment(char *line) {
  char *end = line;
  while (*end && (*end != '#' || (end > line && !strchr(BLANKS, end[-1]))))
    end++;
  while (end > line && strchr(BLANKS, end[-1]))
    end--;
  *end = '\0';
}

// Takes "12.5%", and "12,5 %" too. Returns what follows it, or null if TEXT is no share.
static const char *read_share(const char *text, uint64_t *share) {
  size_t digits = strspn(text, "0123456789");
  *share = min_u64(strtoull(text, NULL, 10), 100) * SHARE_OF_ONE_PERCENT;
  text += digits;
  if (*text == '.' || *text == ',')
    for (uint64_t unit = SHARE_OF_ONE_PERCENT / 10; *++text >= '0' && *text <= '9'; unit /= 10)
      *share += (*text - '0') * unit;
  text += strspn(text, BLANKS);
  return digits && *text == '%' ? text + 1 : NULL;
}

static struct order_entry entry_in(char *line) {
  struct order_entry entry = {.name = line};
  char *end_of_name = line + strcspn(line, BLANKS);
  const char *words = read_share(end_of_name + strspn(end_of_name, BLANKS), &entry.share);
  if (!words)
    return (struct order_entry){.name = line, .is_bare = true};
  const char *place = strchr(words, '@');
  entry.place = place ? min_u64(strtoull(place + 1, NULL, 10), UINT32_MAX) : 0;
  entry.takes_any_suffix = strstr(words, "suffixed");
  *end_of_name = '\0';
  return entry;
}

// Shares are not added up, so that a line which is there twice changes nothing.
static void merge_repeated(struct order_entries *entries) {
  qsort(entries->list, entries->count, sizeof *entries->list, by_name);
  struct order_entry *kept = entries->list;
  for (const struct order_entry *e = kept + 1; e < entries->list + entries->count; e++) {
    if (by_name(kept, e) != 0)
      *++kept = *e;
    kept->share = max_u64(kept->share, e->share);
    kept->place = min_u64(kept->place, e->place);
    kept->takes_any_suffix |= e->takes_any_suffix;
  }
  entries->count = kept - entries->list + 1;
}

const char *read_order_entries(const char *path, struct order_entries *entries) {
  struct order_entries found = {0};
  *entries = found;
  char *rest = NULL;
  const char *problem = read_text(path, &rest);
  for (char *line; !problem && (line = strsep(&rest, "\r\n"));) {
    line = first_word_of(line);
    problem = problem_with(line);
    cut_comment(line);
    if (*line) {
      APPEND(found.list, found.count, entry_in(line));
    }
  }
  if (!found.list)
    return problem ? problem : "names no function";
  scoped(found.list);
  merge_repeated(&found);
  if (!problem)
    *entries = found;
  return problem;
}

const struct order_entry *find_order_entry(const struct order_entries *entries, const char *name,
                                           bool is_bare) {
  struct order_entry key = {.name = name, .is_bare = is_bare};
  return entries->count ? bsearch(&key, entries->list, entries->count, sizeof key, by_name) : NULL;
}
