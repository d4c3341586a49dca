// SPDX-License-Identifier: MIT
//
// Finding the files to judge. Symbolic links below a directory are not followed, so there are no
// loops, and a library is not judged once for each of its names.

#include "walk.h"

#include "lib/base/memory.h"
#include "lib/base/text.h"
#include "lib/cli/program.h"
#include "lib/proc/path.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <limits.h>
#include <search.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define MAX_DIRECTORY_DEPTH 256

static int compare_keys(const void *a, const void *b) {
  return strcmp(a, b);
}

static bool is_new_key(struct scan *scan, const char *text) {
  char *key = allocated(strdup(text));
  bool first = *(char **)allocated(tsearch(key, &scan->seen, compare_keys)) == key;
  if (!first)
    free(key);
  return first; // NOLINT(clang-analyzer-unix.Malloc): the tree owns it
}

static bool is_first_sight(struct scan *scan, const struct stat *status) {
  return is_new_key(scan, format("%jx:%jx", (uintmax_t)status->st_dev, (uintmax_t)status->st_ino));
}

// A file is judged once however many hard links a directory has to it, and once for each of them
// that is named.
static bool has_its_turn(struct scan *scan, const char *path, bool named,
                         const struct elf_file *file) {
  char resolved[PATH_MAX];
  if (file->fd < 0)
    return true;
  bool is_new_file = is_first_sight(scan, &file->status);
  if (file->status.st_nlink < 2 || !realpath(path, resolved))
    return is_new_file;
  return (is_new_file || named) && is_new_key(scan, resolved);
}

static void report_unreadable(struct scan *scan, const char *path, const char *message) {
  hide_progress();
  complain("%s: %s", path, message);
  if (scan->reporter->on_unreadable)
    scan->reporter->on_unreadable(path, message);
  scan->totals.unreadable++;
}

static void report_verdict(struct scan *scan, const struct verdict *verdict) {
  hide_progress();
  scan->reporter->on_verdict(verdict, &scan->presentation);
  ++*(verdict->ok ? &scan->totals.passed : &scan->totals.failed);
}

// Gives FILE a verdict, or reports the PROBLEM that keeps it from one.
static void judge_file(struct scan *scan, const char *path, bool named, const struct elf_file *file,
                       struct problem problem) {
  if (!has_its_turn(scan, path, named, file))
    return;
  if (problem.message) {
    report_unreadable(scan, path, problem.message);
    return;
  }
  struct verdict verdict = judge(path, file, &scan->policy, LARGE_FILES);
  report_verdict(scan, &verdict);
  scan->found_a_subject = true;
}

// Our flags may have leaked onto it, or a rewriter may have left it little that counts as code.
static void glance_at_small_file(struct scan *scan, const char *path, const struct elf_file *file) {
  struct verdict verdict = {0};
  if ((linked_page_size(file) || find_stub(file).options) && has_its_turn(scan, path, false, file))
    verdict = judge(path, file, &scan->policy, ANY_SIZE);
  if (verdict.finding_count)
    report_verdict(scan, &verdict);
  else
    scan->totals.skipped[SKIP_SMALL]++;
  scan->found_a_subject |= verdict.finding_count && !verdict.ok;
}

static const enum skip skips[] = {
    [KIND_NOT_ELF] = SKIP_NOT_ELF, [KIND_STATIC_LIBRARY] = SKIP_NOT_ELF,
    [KIND_LIBTOOL] = SKIP_NOT_ELF, [KIND_UNLINKED] = SKIP_UNLINKED,
    [KIND_DEBUG] = SKIP_DEBUG,     [KIND_NO_CODE] = SKIP_SMALL};

// Why a file is out of the checker's reach although it may hold a program, or SKIP_COUNT.
static enum skip out_of_reach(const struct elf_file *file, struct problem problem) {
  static const struct magic {
    size_t offset;
    const char *bytes;
    enum skip skip;
  } magics[] = {
      {0, "\x1f\x8b", SKIP_ARCHIVE},
      {0, "BZh", SKIP_ARCHIVE},
      {0, "\3757zXZ", SKIP_ARCHIVE},
      {0, "\x28\xb5\x2f\xfd", SKIP_ARCHIVE}, // zstd
      {0, "PK\3\4", SKIP_ARCHIVE},
      {257, "ustar", SKIP_ARCHIVE},
      {0, "!<arch>\ndebian", SKIP_ARCHIVE},
      {0, "\xed\xab\xee\xdb", SKIP_ARCHIVE}, // rpm
      {0, "hsqs", SKIP_ARCHIVE},
      {0, "MZ", SKIP_FOREIGN},
      {0, "\xcf\xfa\xed\xfe", SKIP_FOREIGN}, // Mach-O
  };
  const unsigned char *ident = file->ehdr.e_ident;
  if (!problem.message)
    return ident[EI_CLASS] != ELFCLASS64 || ident[EI_OSABI] > ELFOSABI_GNU ? SKIP_FOREIGN
                                                                           : SKIP_COUNT;
  char head[512] = "";
  if (pread(file->fd, head, sizeof head, 0) > 0)
    for (const struct magic *m = magics; m < magics + COUNT_OF(magics); m++)
      if (memcmp(head + m->offset, m->bytes, strlen(m->bytes)) == 0)
        return m->skip;
  return SKIP_COUNT;
}

static void skip_aloud(struct scan *scan, const char *path, enum skip skip) {
  hide_progress();
  scan->totals.skipped[skip]++;
  if (!scan->presentation.quiet)
    complain("%s: %s", path,
             skip == SKIP_ARCHIVE ? "not examined: it is an archive. Unpack it to check its files"
                                  : "skipped: hugealign works only on 64-bit Linux");
}

static void scan_found_file(struct scan *scan, int directory_fd, const char *name,
                            const char *path) {
  struct elf_file file;
  struct problem problem = open_elf(directory_fd, name, &file);
  enum skip skip = out_of_reach(&file, problem);
  if (skip != SKIP_COUNT)
    skip_aloud(scan, path, skip);
  else if (problem.message && problem.kind != KIND_BROKEN)
    scan->totals.skipped[skips[problem.kind]]++;
  else if (!problem.message && unpadded_code_bytes(&file) < scan->min_text)
    glance_at_small_file(scan, path, &file);
  else
    judge_file(scan, path, false, &file, problem);
  close_elf(&file);
}

// The shared library that the .la file at PATH stands for, or else its static one, or null.
static const char *library_described_by(const char *path) {
  char line[1024], shared[256] = "", archive[256] = "";
  const char *folder = ".libs/";
  FILE *file = fopen(path, "re");
  if (!file)
    return NULL;
  while (fgets(line, sizeof line, file)) {
    sscanf(line, "dlname='%255[^']", shared);
    sscanf(line, "old_library='%255[^']", archive);
    if (strcmp(line, "installed=yes\n") == 0)
      folder = "";
  }
  fclose(file);
  const char *slash = strrchr(path, '/'), *name = *shared ? shared : archive;
  return *name ? format("%.*s%s%s", slash ? (int)(slash + 1 - path) : 0, path, folder, name) : NULL;
}

static void scan_named_file(struct scan *scan, const char *path) {
  struct elf_file file;
  struct problem problem = open_elf(AT_FDCWD, path, &file);
  const char *described = problem.kind == KIND_LIBTOOL ? library_described_by(path) : NULL;
  if (described) {
    close_elf(&file);
    problem = open_elf(AT_FDCWD, path = described, &file);
  }
  if (problem.kind == KIND_STATIC_LIBRARY && scan->skips_static) {
    complain("%s: skipped: a static library has no layout, and hugealign no effect on it", path);
    scan->totals.skipped[SKIP_NOT_ELF]++;
    scan->found_a_subject = true;
  } else if (scan->policy.form != FORM_ANY && out_of_reach(&file, problem) == SKIP_FOREIGN) {
    skip_aloud(scan, path, SKIP_FOREIGN);
    scan->named_a_foreign_file = true;
  } else {
    judge_file(scan, path, true, &file, problem);
  }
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

struct child {
  const char *name; // first, for by_first_string()
  int type;
};

// Sorted. The caller frees them. Sets errno to 0, or to why some are missing.
static struct child *read_entries(DIR *directory, size_t *count) {
  struct child *entries = NULL;
  for (const struct dirent *found; errno = 0, (found = readdir(directory));) {
    if (strcmp(found->d_name, ".") == 0 || strcmp(found->d_name, "..") == 0)
      continue;
    APPEND(entries, *count, (struct child){copy_text(found->d_name), found->d_type});
  }
  int error = errno;
  if (entries)
    qsort(entries, *count, sizeof *entries, by_first_string);
  errno = error;
  return entries;
}

static int type_of(int directory_fd, const struct child *entry) {
  struct stat status;
  if (entry->type == DT_UNKNOWN &&
      fstatat(directory_fd, entry->name, &status, AT_SYMLINK_NOFOLLOW) == 0)
    return IFTODT(status.st_mode);
  return entry->type;
}

static void scan_directory(struct scan *scan, int parent_fd, const char *name, const char *path,
                           int depth) {
  if (depth > MAX_DIRECTORY_DEPTH) {
    report_unreadable(scan, path,
                      format("is deeper than the limit of %d directories", MAX_DIRECTORY_DEPTH));
    return;
  }
  int fd = openat(parent_fd, name, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  DIR *directory = fd < 0 ? NULL : fdopendir(fd);
  struct stat status;
  size_t count = 0;
  struct child *entries = NULL;
  bool readable = directory && fstat(fd, &status) == 0;
  if (readable && is_first_sight(scan, &status)) {
    entries = read_entries(directory, &count);
    readable = errno == 0;
  }
  if (!readable)
    report_unreadable(scan, path, format("cannot read the directory: %s", strerror(errno)));

  for (size_t i = 0; i < count; i++) {
    struct scope scope = open_scope();
    const char *separator = path[strlen(path) - 1] == '/' ? "" : "/";
    const char *below = format("%s%s%s", path, separator, entries[i].name);
    int type = type_of(fd, &entries[i]);
    show_progress(scan->presentation.quiet);
    if (is_excluded(scan, below))
      scan->totals.skipped[SKIP_EXCLUDED]++;
    else if (type == DT_LNK)
      scan->totals.skipped[SKIP_SYMLINK]++;
    else if (type == DT_DIR)
      scan_directory(scan, fd, entries[i].name, below, depth + 1);
    else
      scan_found_file(scan, fd, entries[i].name, below);
    close_scope(scope);
  }
  free(entries);
  if (directory)
    closedir(directory);
}

void scan_path(struct scan *scan, const char *path) {
  struct scope scope = open_scope();
  struct stat status;
  if (stat(path, &status) == 0 && S_ISDIR(status.st_mode)) {
    scan->presentation.summary = true;
    scan->root_length = strlen(path);
    scan_directory(scan, AT_FDCWD, path, path, 0);
  } else {
    scan_named_file(scan, named_file(path));
  }
  close_scope(scope);
}

void end_scan(struct scan *scan) {
  hide_progress();
  scan->reporter->on_end(&scan->totals, &scan->presentation);
  tdestroy(scan->seen, free);
}
