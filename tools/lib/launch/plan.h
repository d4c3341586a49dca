// SPDX-License-Identifier: MIT
#ifndef HUGEALIGN_LAUNCH_PLAN_H
#define HUGEALIGN_LAUNCH_PLAN_H

// What the launcher will do for a request, and what it cannot. The launcher carries this plan out.
// Its --dry-run, the doctor, the benchmark and hugealign-service read it, and decide nothing of
// their own.
//
//   request -> make_plan -> rehearse_plan -> apply -> drop -> exec
//              as the user  with the right to mount

#include "lib/stage/stage.h"
#include "request.h"

enum part_kind { CODE_PART, HEAP_PART, SHARED_PART, PART_KINDS };

struct part {
  bool is_asked;
  struct hindrance hindrance;   // none if the part is delivered
  const struct candidate *file; // whose hindrance that is, or null if it is of no one file
};

struct plan {
  enum code_way code; // none also under the option "off"
  enum heap_way heap;
  const char *path;    // the file to run; null if there is none
  const char *program; // the ELF file behind it, resolved; null if PATH is
  const char *words;   // for HUGEALIGN; null to leave it unset
  struct options options;

  struct part parts[PART_KINDS];
  struct staging files; // those that the user named come first
  size_t named_count;
  bool enters_user_namespace;

  const char *code_library, *data_library; // to preload; null where there is no work for one
  bool treats_heap, treats_shared;         // what the second of them is told
  bool sets_tunable;                       // glibc's for malloc
  bool library_enforces_require;

  const char **remarks; // what the user should know, though no part fails for it
  size_t remark_count;
};

// Searches for the files and reads them, so be the user who is to run them. It changes nothing.
// free_plan() must follow.
void make_plan(struct plan *plan, const struct launch_request *request);
void free_plan(struct plan *plan);

// Adds what only a trial can tell: whether this process may mount.
void rehearse_plan(struct plan *plan);

// Whether there are files to stage, and nothing keeps all of them from it.
bool is_to_mount(const struct plan *plan);

// Stages the files, if the plan still has any to stage, and notes how that went.
void stage_by_plan(struct plan *plan);

// Whether every part that was asked for is delivered, which is what "require" means.
bool is_plan_met(const struct plan *plan);

// "code", "heap" or "shared".
const char *part_name(enum part_kind kind);

void add_remark(struct plan *plan, const char *remark);

// For plan.c and the files that make its parts.
void plan_code(struct plan *plan, const struct launch_request *request);
void plan_data(struct plan *plan);
void plan_words(struct plan *plan);
void blame_first_file(struct plan *plan);
struct hindrance find_library(const char *name, const char **path);

#endif
