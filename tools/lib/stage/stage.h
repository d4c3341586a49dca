// SPDX-License-Identifier: MIT
#ifndef HUGEALIGN_STAGE_H
#define HUGEALIGN_STAGE_H

// Putting realigned copies of files on a private tmpfs, each over the path of its original.

#include "lib/elf/predict.h"
#include "lib/rewrite/patch.h"
#include "namespace.h"
#include "resolve.h"

enum fate {
  FATE_TOO_SMALL,
  FATE_LEFT_ALONE,
  FATE_CHOSEN, // and not yet staged
  FATE_STAGED,
  FATE_STAGED_BEFORE, // by a launcher above this one
};

struct candidate {
  const char *path;
  enum fate fate;
  const char *remark; // why it is left alone, or not realigned
  struct elf_file file;
  int place_fd; // its path, opened within the namespace
  struct patch patch;
  bool is_realigned;
  struct prediction prediction; // for the copy
  uint64_t huge_bytes;          // of its code, as the page tables of a trial mapping show
};

struct staging {
  bool huge, widen; // without HUGE the copies are on small pages, for a baseline
  struct candidate *candidates;
  size_t count;
  int directory_fd; // of the tmpfs, which stays writable through this alone
};

// Decides the fate of each of FILES, from its headers. free_staging() must follow.
void choose_candidates(struct staging *staging, const struct file_list *files);
void free_staging(struct staging *staging);

size_t count_with_fate(const struct staging *staging, enum fate fate);

struct hindrance memory_against_staging(const struct staging *staging);

// Enters a namespace and stages the chosen files. A file that fails is left alone, with a remark.
struct hindrance stage_chosen(struct staging *staging);

// For stage.c, from copy.c. These return null, or what went wrong.
const char *write_copy(struct candidate *candidate, int directory_fd, const char *name);
const char *bind_copy(const struct candidate *candidate, int directory_fd, const char *name);

// Starts the process that tells needrestart of an upgrade. It ends with the last user of the
// copies. Returns false where there can be none.
bool watch_for_upgrades(const struct staging *staging);

// A copy is named by the index of its candidate.
const char *copy_name(size_t index);

#endif
