// SPDX-License-Identifier: MIT
#ifndef HUGEALIGN_LAUNCH_PLAN_H
#define HUGEALIGN_LAUNCH_PLAN_H

// What the launcher will do for a request, and what it cannot. The launcher carries this plan out.
// Its --dry-run, the doctor, the benchmark and hugealign-service read it, and decide nothing of
// their own.
//
//   request -> make_plan -> rehearse_plan -> apply -> drop -> exec
//              as the user  with the right to mount

#include "lib/proc/collapsible.h"
#include "lib/stage/rehearsal.h"
#include "lib/stage/stage.h"
#include "libraries.h"
#include "runtime/plan/options.h"

enum code_way { CODE_UNNAMED, CODE_PRELOAD, CODE_TMPFS, CODE_NONE };
enum heap_way { HEAP_NONE, HEAP_ALL, HEAP_MALLOC };

// What a user asks of the launcher or of hugealign-service.
struct launch_request {
  const char *command; // as typed; null to plan for the machine and the files of WITH alone
  enum code_way code;
  enum heap_way heap;
  bool shared;
  const char **with; // further programs and libraries, as typed
  size_t with_count;
  const char *words;           // the option words; may be null
  struct identity loader_user; // who runs the loaders that list libraries, if not this process
  bool has_all_files;          // WITH is complete, so no loader is run
  bool lists_libraries;        // also where the outcome does not depend on them, for a report
};

// The value of --code. Exits on a bad one.
enum code_way code_argument(const char *text);
const char *code_way_name(enum code_way way);

// REQUEST with its code, heap and shared as its flags and its option words name them together. If
// no part is named, that is the heap.
struct launch_request with_parts_decided(struct launch_request request);

struct part {
  bool is_asked;
  struct cause cause;           // none if the part is delivered
  const struct candidate *file; // whose cause that is, or null if it is of no one file
};

// What is known of the ELF file that will run. All is zero if there is none.
struct program_facts {
  enum cause_kind loads_no_library;
  bool is_privileged, uses_musl, uses_asan;
  struct stub stub;
};

struct plan {
  struct launch_request request; // with its parts decided
  struct options options;
  const char *path;    // the file to run; null if there is none
  const char *program; // the ELF file behind it, resolved; null if PATH is
  struct program_facts facts;

  struct part parts[MEMORY_COUNT];
  struct staging files; // those that the user named come first
  size_t named_count;
  bool enters_user_namespace;

  const char *code_library, *data_library; // to preload; null where there is no work for one
  const char *words;                       // for HUGEALIGN; null to leave that as it is
  const char *data_words;                  // for the data library
  bool needs_shared_tmpfs;
  bool library_enforces_require;

  const char **remarks; // what the user should know, though no part fails for it
  size_t remark_count;
};

// Searches for the files and reads them. It changes nothing. free_plan() must follow.
void make_plan(struct plan *plan, const struct launch_request *request);
void free_plan(struct plan *plan);

// The steps of make_plan(), once the request and the facts about the program are in the plan.
void plan_code(struct plan *plan);
void plan_data(struct plan *plan);

// Adds what only a trial can tell: whether this process may mount.
void rehearse_plan(struct plan *plan);

// What keeps all files from being staged, as opposed to one file, or the lack of a large one.
struct cause cause_against_all_code(const struct plan *plan);

// Whether there are files to stage, and nothing keeps all of them from it.
bool is_to_mount(const struct plan *plan);

// Stages the files, if the plan still has any to stage, and notes how that went.
void stage_by_plan(struct plan *plan);

// Makes the first file that falls short the cause for the code, unless there is one already.
void blame_first_file(struct plan *plan);

// Whether every part that was asked for is delivered, which is what "require" means.
bool is_plan_met(const struct plan *plan);

void add_remark(struct plan *plan, const char *remark);

#endif
