// SPDX-License-Identifier: MIT

#include "system.h"

#include "lib/base/text.h"
#include "runtime/plan/words.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

const char *read_text(const char *path) {
  return read_stream(fopen(path, "re"));
}

const char *read_stream(FILE *file) {
  if (!file)
    return "";
  struct buffer copy = {0};
  FILE *stream = stream_of(&copy);
  for (int c; (c = getc(file)) != EOF;)
    putc(c ? c : '\n', stream);
  fclose(file);
  return contents_of(&copy);
}

const char *read_start_of(const char *path, size_t most) {
  struct stat status;
  bool is_file = stat(path, &status) == 0 && S_ISREG(status.st_mode);
  int fd = is_file ? open(path, O_RDONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC) : -1;
  if (fd < 0)
    return NULL;
  char *text = scoped(calloc(most + 1, 1));
  ssize_t size = read(fd, text, most);
  close(fd);
  return size > 0 ? text : NULL;
}

uint64_t number_in(const char *text, uint64_t absent) {
  uint64_t number;
  return text && parse_digits(text + strspn(text, " \t"), 10, &number) ? number : absent;
}

static const char *next_line(const char *text) {
  text = strchrnul(text, '\n');
  return *text ? text + 1 : text;
}

const char *line_value(const char *text, const char *key) {
  for (size_t length = strlen(key); *text; text = next_line(text))
    if (strncmp(text, key, length) == 0)
      return format("%.*s", (int)strcspn(text + length, "\n"), text + length);
  return NULL;
}

const char *first_line(const char *text) {
  return format("%.*s", (int)strcspn(text, "\n"), text);
}

const char *chosen_word(const char *text) {
  text = strchr(text, '[');
  return text ? format("%.*s", (int)strcspn(text + 1, "]"), text + 1) : "";
}

bool is_same_inode(const char *path, const struct stat *other) {
  struct stat status;
  return stat(path, &status) == 0 && status.st_dev == other->st_dev &&
         status.st_ino == other->st_ino;
}

uint64_t clock_ns(clockid_t clock) {
  struct timespec time = {0};
  clock_gettime(clock, &time);
  return (uint64_t)time.tv_sec * 1000000000 + time.tv_nsec;
}

uint64_t base_page_size(void) {
  return sysconf(_SC_PAGESIZE);
}

uint64_t thp_size(void) {
  static uint64_t size;
  if (!size)
    size = number_in(read_text(THP_SETTINGS "hpage_pmd_size"), 0);
  return is_page_size(size) ? size : thp_size_for(base_page_size());
}

static void read_choice(struct thp_setting *setting) {
  snprintf(setting->word, sizeof setting->word, "%s", choice_in(setting->path));
}

struct thp_setting thp_enabled(void) {
  return find_thp_setting(thp_size(), read_choice);
}

struct thp_setting shmem_enabled(void) {
  return find_shmem_setting(thp_size(), read_choice);
}

// Each line is "Node 0, zone Normal", then a count for each order from 0 up.
uint64_t free_blocks(const char *text, unsigned order) {
  uint64_t blocks = 0;
  for (; *text; text = next_line(text)) {
    const char *word = text;
    for (unsigned column = 0; column < 40 && *word && *word != '\n'; column++) {
      if (column >= 4 + order)
        blocks += number_in(word, 0) << (column - 4 - order);
      word += strcspn(word, " \n");
      word += strspn(word, " ");
    }
  }
  return blocks;
}

size_t read_pools(struct pool *pools, size_t capacity) {
  size_t count = 0;
  for (uint64_t size = MIN_PAGE_SIZE; size <= MAX_PAGE_SIZE && count < capacity; size *= 2) {
    const char *directory = format("/sys/kernel/mm/hugepages/hugepages-%" PRIu64 "kB", size >> 10);
    uint64_t total = number_in(read_text(format("%s/nr_hugepages", directory)), UINT64_MAX);
    if (total == UINT64_MAX)
      continue;
    uint64_t unused = number_in(read_text(format("%s/free_hugepages", directory)), 0);
    uint64_t promised = number_in(read_text(format("%s/resv_hugepages", directory)), 0);
    pools[count++] = (struct pool){size, total, unused - min_u64(unused, promised), directory};
  }
  return count;
}
