// SPDX-License-Identifier: MIT
//
// Finding the files to judge. Symbolic links below a directory are not followed, so there are no
// loops, and a library is not judged once for each of its names.

#include "walk.h"

#include "lib/base/memory.h"
#include "lib/base/text.h"
#include "lib/cli/program.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static int compare_identities(const void *a, const void *b) {
  return memcmp(a, b, 2 * sizeof(uint64_t));
}

static bool is_first_sight(struct scan *scan, const struct stat *status) {
  uint64_t *identity = allocated(calloc(2, sizeof *identity));
  identity[0] = status->st_dev;
  identity[1] = status->st_ino;
  bool first =
      *(uint64_t **)allocated(tsearch(identity, &scan->seen, compare_identities)) == identity;
  if (!first)
    free(identity);
  return first; // NOLINT(clang-analyzer-unix.Malloc): the tree owns it
}

static void report_unreadable(struct scan *scan, const char *path, const char *message) {
  hide_progress(&scan->progress);
  complain("%s: %s", path, message);
  if (scan->reporter->on_unreadable)
    scan->reporter->on_unreadable(path, message);
  scan->totals.unreadable++;
}

static void report_verdict(struct scan *scan, const char *path, const struct elf_file *file) {
  struct verdict verdict = judge(path, file, &scan->policy);
  hide_progress(&scan->progress);
  scan->reporter->on_verdict(&verdict, &scan->presentation);
  ++*(verdict.ok ? &scan->totals.passed : &scan->totals.failed);
  free_verdict(&verdict);
}

static void scan_file(struct scan *scan, int directory_fd, const char *name, const char *path) {
  static const enum skip skip_for_kind[] = {[KIND_LINKED] = SKIP_SMALL,
                                            [KIND_NOT_ELF] = SKIP_NOT_ELF,
                                            [KIND_OBJECT] = SKIP_OBJECT,
                                            [KIND_DEBUG] = SKIP_DEBUG,
                                            [KIND_NO_CODE] = SKIP_SMALL};
  bool named = directory_fd == AT_FDCWD;
  struct elf_file file;
  struct problem problem = open_elf(directory_fd, name, &file);
  if (!named && problem.kind != KIND_BROKEN &&
      (problem.message || unpadded_code_bytes(&file) < scan->min_text))
    scan->totals.skipped[skip_for_kind[problem.kind]]++;
  else if (problem.message && (file.fd < 0 || is_first_sight(scan, &file.status)))
    report_unreadable(scan, path, problem.message);
  else if (!problem.message && is_first_sight(scan, &file.status))
    report_verdict(scan, path, &file);
  close_elf(&file);
}

// A pattern is tried on each tail of the path below the named directory, and on the whole path as
// a shell would. So "test*" does not match everything in a tree that happens to be called test-1.
static bool is_excluded(const struct scan *scan, const char *path) {
  for (size_t i = 0; i < scan->exclude_count; i++) {
    if (fnmatch(scan->excludes[i], path, FNM_PATHNAME) == 0)
      return true;
    for (const char *tail = path + scan->root_length; *tail; tail++)
      if (tail[-1] == '/' && fnmatch(scan->excludes[i], tail, 0) == 0)
        return true;
  }
  return false;
}

static int by_bytes(const struct dirent **a, const struct dirent **b) {
  return strcmp((*a)->d_name, (*b)->d_name);
}
static int is_child(const struct dirent *entry) {
  return strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0;
}

static void scan_directory(struct scan *scan, int parent_fd, const char *name, const char *path,
                           int depth);

static void scan_entry(struct scan *scan, int directory_fd, const struct dirent *entry,
                       const char *path, int depth) {
  show_progress(&scan->progress, scan->presentation.quiet);
  int type = entry->d_type;
  struct stat status;
  if (type == DT_UNKNOWN && fstatat(directory_fd, entry->d_name, &status, AT_SYMLINK_NOFOLLOW) == 0)
    type = IFTODT(status.st_mode);
  if (is_excluded(scan, path))
    scan->totals.skipped[SKIP_EXCLUDED]++;
  else if (type == DT_LNK)
    scan->totals.skipped[SKIP_SYMLINK]++;
  else if (type == DT_DIR)
    scan_directory(scan, directory_fd, entry->d_name, path, depth + 1);
  else
    scan_file(scan, directory_fd, entry->d_name, path);
}

static void scan_directory(struct scan *scan, int parent_fd, const char *name, const char *path,
                           int depth) {
  if (depth > MAX_DIRECTORY_DEPTH) {
    report_unreadable(scan, path,
                      format("is deeper than the limit of %d directories", MAX_DIRECTORY_DEPTH));
    return;
  }
  int fd = openat(parent_fd, name, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  struct stat status;
  struct dirent **entries = NULL;
  int count = fd < 0 || fstat(fd, &status) != 0 ? -1
              : is_first_sight(scan, &status)   ? scandirat(fd, ".", &entries, is_child, by_bytes)
                                                : 0;
  if (count < 0)
    report_unreadable(scan, path, format("cannot read the directory: %s", strerror(errno)));
  for (int i = 0; i < count; i++) {
    struct scope scope = open_scope();
    const char *separator = path[strlen(path) - 1] == '/' ? "" : "/";
    scan_entry(scan, fd, entries[i], format("%s%s%s", path, separator, entries[i]->d_name), depth);
    close_scope(scope);
    free(entries[i]);
  }
  free(entries);
  if (fd >= 0)
    close(fd);
}

void scan_path(struct scan *scan, const char *path) {
  struct scope scope = open_scope();
  struct stat status;
  if (stat(path, &status) == 0 && S_ISDIR(status.st_mode)) {
    scan->presentation.summary = true;
    scan->root_length = strlen(path);
    scan_directory(scan, AT_FDCWD, path, path, 0);
  } else {
    scan_file(scan, AT_FDCWD, path, path);
  }
  close_scope(scope);
}

void end_scan(struct scan *scan) {
  hide_progress(&scan->progress);
  scan->reporter->on_end(&scan->totals, &scan->presentation);
  tdestroy(scan->seen, free);
}
