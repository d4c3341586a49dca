// SPDX-License-Identifier: MIT

#include "order.h"
#include "lib/base/memory.h"
#include "lib/base/text.h"
#include "lib/cli/program.h"
#include "lib/elf/functions.h"
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define MAX_LIST_BYTES (256 << 20)

// Some code has no section of its own, such as assembly and static system libraries, and stays.
#define PERCENT_TOGETHER 90

static int by_name(const void *a, const void *b) {
  return strcmp(*(const char *const *)a, *(const char *const *)b);
}

// Empty for a blank line or a comment.
static char *name_in(char *line) {
  line += strncmp(line, "\xef\xbb\xbf", 3) == 0 ? 3 : 0;
  line += strspn(line, " \t");
  char *end = line;
  while (*end && (*end != '#' || (end > line && !strchr(" \t", end[-1]))))
    end++;
  while (end > line && strchr(" \t", end[-1]))
    end--;
  *end = '\0';
  return line;
}

static char *contents_of(const char *path) {
  struct stat status;
  if (stat(path, &status) == 0 && (!S_ISREG(status.st_mode) || status.st_size > MAX_LIST_BYTES))
    die("--order %s: is not a regular file of at most %s", path, size_text(MAX_LIST_BYTES));
  FILE *file = fopen(path, "re");
  if (!file)
    die("--order %s: %s", path, strerror(errno));
  char *text = scoped(calloc(status.st_size + 1, 1));
  size_t size = fread(text, 1, status.st_size, file);
  fclose(file);
  if (strlen(text) != size)
    die("--order %s: is not UTF-8 text. If it was saved as UTF-16, save it as UTF-8", path);
  return text;
}

struct order_list read_order_list(const char *path) {
  struct order_list list = {0};
  char *rest = contents_of(path);
  for (char *line; (line = strsep(&rest, "\r\n"));) {
    if (*(line = name_in(line))) {
      list.names = with_one_more(list.names, list.count, sizeof *list.names);
      list.names[list.count++] = line;
    }
  }
  if (!list.names)
    die("--order %s: names no function", path);
  qsort(list.names, list.count, sizeof *list.names, by_name);
  size_t kept = 1;
  for (size_t i = 1; i < list.count; i++)
    if (strcmp(list.names[i], list.names[kept - 1]) != 0)
      list.names[kept++] = list.names[i];
  list.count = kept;
  return list;
}

// A function under all of its names.
struct body {
  uint64_t listed_bytes, other_bytes;
};

static struct body describe_body(const struct function *first, const struct function *end,
                                 const struct order_list *list, bool *found) {
  bool is_listed = false;
  for (const struct function *f = first; f < end; f++) {
    const char **entry = bsearch(&f->name, list->names, list->count, sizeof *list->names, by_name);
    if (entry)
      is_listed = found[entry - list->names] = true;
  }
  // Under gold and bfd, the part that gcc has split off a function comes along with it.
  if (is_listed || strstr(first->name, ".cold"))
    return (struct body){is_listed ? range_size(first->range) : 0, 0};
  return (struct body){0, range_size(first->range)};
}

static void find_tightest(const struct body *bodies, size_t count, struct order_facts *facts) {
  uint64_t all_listed = 0;
  for (size_t i = 0; i < count; i++)
    all_listed += bodies[i].listed_bytes;
  struct body inside = {0, 0};
  facts->other_bytes = all_listed ? UINT64_MAX : 0;
  for (size_t first = 0, end = 0; first < count && all_listed; first++) {
    for (; end < count && inside.listed_bytes * 100 < all_listed * PERCENT_TOGETHER; end++)
      inside = (struct body){inside.listed_bytes + bodies[end].listed_bytes,
                             inside.other_bytes + bodies[end].other_bytes};
    if (inside.listed_bytes * 100 >= all_listed * PERCENT_TOGETHER &&
        inside.other_bytes < facts->other_bytes) {
      facts->listed_bytes = inside.listed_bytes;
      facts->other_bytes = inside.other_bytes;
    }
    inside.listed_bytes -= bodies[first].listed_bytes;
    inside.other_bytes -= bodies[first].other_bytes;
  }
}

struct order_facts examine_order(const struct elf_file *file, const struct order_list *list) {
  struct functions functions = read_functions(file);
  struct order_facts facts = {.has_symbols = functions.count};
  struct body *bodies = scoped(calloc(functions.count + 1, sizeof *bodies));
  bool *found = scoped(calloc(list->count, sizeof *found));
  size_t count = 0;
  for (size_t i = 0, end; i < functions.count; i = end) {
    end = end_of_aliases(&functions, i);
    bodies[count++] = describe_body(functions.list + i, functions.list + end, list, found);
  }
  for (size_t i = 0; i < list->count; i++)
    facts.names_found += found[i];
  find_tightest(bodies, count, &facts);
  free(functions.list);
  return facts;
}
