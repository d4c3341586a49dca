// SPDX-License-Identifier: MIT
#ifndef HUGEALIGN_STAGE_H
#define HUGEALIGN_STAGE_H

// Putting realigned copies of files on a private tmpfs, each over the path of its original.

#include "candidate.h"
#include "resolve.h"

struct cause enter_namespace(void);

// The tmpfs hides DIRECTORY for a moment, until it is unmounted from there.
struct cause mount_staging(bool huge, const char **directory);

// A directory on a new tmpfs with huge pages that is mounted nowhere, or -1. The descriptor is left
// open across exec. This process stays in its namespaces.
int open_huge_tmpfs(void);

// How much of RANGE, whole huge pages of the file FD, the page tables show huge once it is mapped.
uint64_t huge_bytes_of(int fd, struct range range);

struct staging {
  bool huge; // otherwise the copies are on small pages, for a baseline
  struct candidate *candidates;
  size_t count;
  int directory_fd; // of the tmpfs, which stays writable through this alone
};

// Decides the fate of each of FILES, in place of any earlier ones. free_staging() must follow.
void judge_files(struct staging *staging, const struct file_list *files, file_judge *judge,
                 const char *words);
void free_staging(struct staging *staging);

size_t count_with_fate(const struct staging *staging, enum fate fate);

struct cause memory_against_staging(const struct staging *staging);

// Enters a namespace and stages the chosen files, once rehearse_staging() has found no cause.
// A file that fails is left alone, with a cause of its own.
struct cause stage_chosen(struct staging *staging);

// Writes the copy of a chosen file to NAME, with the owner, mode, time, ACL and label of the
// original. If it is to be HUGE, a trial mapping then sets the candidate's huge_bytes.
struct cause write_copy(struct candidate *candidate, int directory_fd, const char *name, bool huge);

// A copy is named by the index of its candidate.
const char *copy_name(size_t index);

#endif
