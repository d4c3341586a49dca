// SPDX-License-Identifier: MIT
#ifndef HUGEALIGN_BENCH_H
#define HUGEALIGN_BENCH_H

// hugealign-bench, in the order in which it works:
//
//   observe.c     watches a run, to learn which large files it maps and what smaps shows huge
//   staging.c     reads in the launcher's plan what can be done for those files, heap and shared
//   memory arms.c        lists the ways to run it, and drops those that do not get their pages
//   contest.c     decides which arms run in each round, and when the answer is clear
//   rounds.c      runs those rounds; runs.c does one run, with each command under a keeper.c
//   doubts.c      notices work that cannot be judged as it was given
//   conclusion.c  puts the verdict in words, and report.c prints it with the figures

#include "contest.h"
#include "lib/launch/plan.h"
#include "request.h"
#include "runtime/plan/data_use.h"
#include <time.h>

// What an arm puts on huge pages. PART_WIDEN comes with PART_CODE.
enum { PART_CODE = 1, PART_HEAP = 2, PART_SHARED = 4, PART_WIDEN = 8 };

// What a watched run has shown.
struct observation {
  uint64_t huge_code;    // the most in any one process
  struct data_uses data; // likewise
  uint64_t peak_bytes;   // resident, in all processes together
  double huge_share;     // of that
  bool left_its_group;   // a process did, and so cannot be made to wait for its turn
  double seconds, user_seconds, staging_seconds;
  bool read_from_disk;
};

struct words {
  const char **list;
  size_t count;
};

struct arm {
  const char *name;
  unsigned parts;
  const char *prefix; // of an arm that the user has added
  struct words flags; // for hugealign-run, up to "--"
  bool may_win;
  struct observation seen;
  size_t warmings;
  double cold_seconds; // what they took in all, beyond the time for memory that was warm
};

// What earlier runs have shown, and the user has been told.
struct manners {
  bool starts_slowly, ends_slowly, needs_killing;
};

struct bench {
  struct bench_request request;
  const char *launcher; // the path of hugealign-run
  uint64_t started_ns;
  size_t runs_started;

  bool can_stage;
  struct file_list files;       // the large ones
  struct file_list plain_files; // those of them that gain without widening
  bool is_worth_widening;
  struct cause against_heap, against_shared;
  bool has_own_stub; // the command or a library of it was linked or patched with hugealign

  struct arm arms[MAX_ARMS];
  size_t arm_count;
  bool has_dropped_arms, has_untried_arms;
  struct contest contest; // its entrants are the arms, by index

  struct manners server, leftovers; // the latter are what a timed command leaves running
};

static inline const struct entrant *entrant_of(const struct bench *bench, const struct arm *arm) {
  return &bench->contest.entrants[arm - bench->arms];
}

// Runs ARM once, and fills in what it has seen. Adds the files of its code to FOUND, if given.
// Returns null, or the report of a failure.
const char *observe(struct bench *bench, struct arm *arm, struct file_list *found);

// The launcher's plan for the command with --tmpfs, widen, --heap, --shared, and --with each of
// FILES. free_plan() must follow.
void plan_for(const struct bench *bench, const struct file_list *files, struct plan *plan);

// Keeps those of the FOUND files that can be staged, and notes what the launcher cannot do here.
void consult_plan(struct bench *bench, const struct file_list *found, struct timespec run_began);

// Null if there are none.
const struct file_list *files_to_stage(const struct bench *bench, const struct arm *arm);

void find_arms(struct bench *bench);

// Sets the arm's flags for the launcher.
void choose_flags(const struct bench *bench, struct arm *arm);

// Ends with a null, and belongs to the innermost scope.
const char *const *words_to_run(const struct bench *bench, const struct arm *arm);

// The same, for the user to paste.
const char *command_line_for(const struct bench *bench, const struct arm *arm);

double seconds_used(const struct bench *bench);

// Whether the budget is used up, or Ctrl-C was pressed.
bool must_stop(const struct bench *bench);

void measure(struct bench *bench);

// Touches and frees as many huge pages as ARM was seen to use.
void warm_free_memory(struct arm *arm);

// Exits with a message if the LATER run has done far less than the FIRST.
void demand_equal_work(const struct bench *bench, const struct observation *first,
                       const struct observation *later);

// Whether the timed runs look as if they end by the clock, and not when their work is done.
bool runs_for_a_fixed_time(const struct bench *bench);

// Whether --metric has found the same figure in all runs.
bool has_constant_figure(const struct bench *bench);

// "1.079 (1.061 to 1.097)"
const char *estimate_text(struct estimate e);

struct conclusion {
  enum verdict verdict; // the contest's, unless there is reason to doubt that
  const char *remarks;  // lines of sentences; may be empty
  const char *sentence; // the answer, which ends with COMMAND
  const char *command;  // null unless it pays
  size_t more_rounds;
};

struct conclusion conclude(const struct bench *bench);

void print_result(const struct bench *bench);

#endif
