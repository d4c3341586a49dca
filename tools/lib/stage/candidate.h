// SPDX-License-Identifier: MIT
#ifndef HUGEALIGN_CANDIDATE_H
#define HUGEALIGN_CANDIDATE_H

// What one file would gain from the launcher, by its headers. Nothing here changes anything.

#include "lib/base/cause.h"
#include "lib/elf/predict.h"
#include "lib/rewrite/patch.h"

enum fate {
  FATE_TOO_SMALL,  // it has nothing to gain, which is no fault
  FATE_LEFT_ALONE, // it has, and something is in the way
  FATE_CHOSEN,     // and not yet staged
  FATE_STAGED,
  FATE_STAGED_BEFORE, // by a launcher above this one
};

struct candidate {
  const char *path;
  enum fate fate;
  struct cause cause; // why it is not chosen, or is to be staged without being realigned
  uint64_t size, code_bytes;
  uint64_t plain_bytes, widened_bytes; // of its code that would be huge, without and with "widen"
  uint64_t planned_bytes;              // the one of those two that the options ask for
  struct stub stub;

  // These are only for a file that is chosen for staging.
  struct elf_file file;
  struct patch patch;
  bool is_realigned;
  struct prediction prediction; // for the copy
  int place_fd;                 // its path, opened within the namespace
  uint64_t huge_bytes;          // of its code, as the page tables of a trial mapping show
};

// These fill in CANDIDATE, which must then stay where it is until free_candidate(). WORDS, the
// stub's options, may be null. They apply on top of those that are built into the file.
typedef void file_judge(struct candidate *candidate, const char *path, const char *words);
file_judge judge_for_staging, judge_for_preloading;
void free_candidate(struct candidate *candidate);

// How large the staged copy will be.
uint64_t size_of_copy(const struct candidate *candidate);

// Whether this process may write a file of SIZE bytes.
struct cause cause_against_writing(uint64_t size);

// Whether running FILE changes the process's user, group or capabilities, for some user.
bool is_privileged(const struct elf_file *file);

// Why no library of ours can be preloaded into the program FILE, when this user runs it.
enum cause_kind cause_against_preloading(const struct elf_file *file);

#endif
