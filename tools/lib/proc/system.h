// SPDX-License-Identifier: MIT
#ifndef HUGEALIGN_PROC_SYSTEM_H
#define HUGEALIGN_PROC_SYSTEM_H

// The kernel's settings. Strings belong to the innermost scope.

#include "runtime/plan/thp_setting.h"
#include <stdio.h>
#include <sys/stat.h>
#include <time.h>

// A file's contents, with newlines for NULs, or "" if it cannot be read.
const char *read_text(const char *path);

// The same for FILE, which may be null. Closes it.
const char *read_stream(FILE *file);

// For a path in another user's hands, who could put a pipe or an endless file there: the first MOST
// bytes of a regular file, or null if there are none.
const char *read_start_of(const char *path, size_t most);

// The number at the start of TEXT, or ABSENT.
uint64_t number_in(const char *text, uint64_t absent);

// The rest of the first line of TEXT that starts with KEY, or null.
const char *line_value(const char *text, const char *key);

const char *first_line(const char *text);

// The word in brackets, or "".
const char *chosen_word(const char *text);

static inline const char *choice_in(const char *path) {
  return chosen_word(read_text(path));
}

bool is_same_inode(const char *path, const struct stat *other);

static inline bool has_same_mtime(const struct stat *a, const struct stat *b) {
  return a->st_mtim.tv_sec == b->st_mtim.tv_sec && a->st_mtim.tv_nsec == b->st_mtim.tv_nsec;
}

uint64_t clock_ns(clockid_t clock);
#define monotonic_ns() clock_ns(CLOCK_MONOTONIC)

uint64_t base_page_size(void);
uint64_t thp_size(void);

// The setting that decides about huge pages of that size, as the stub reads it.
struct thp_setting thp_enabled(void);
struct thp_setting shmem_enabled(void);

// How many pages of 2^ORDER base pages are free without compaction, by /proc/buddyinfo's TEXT.
uint64_t free_blocks(const char *text, unsigned order);

struct pool {
  uint64_t page_size, total, available;
  const char *directory;
};

// The hugetlb pools, smallest pages first. Returns how many were stored.
size_t read_pools(struct pool *pools, size_t capacity);

#endif
