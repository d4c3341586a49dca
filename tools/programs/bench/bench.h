// SPDX-License-Identifier: MIT
#ifndef HUGEALIGN_BENCH_H
#define HUGEALIGN_BENCH_H

// hugealign-bench, in the order in which it works:
//
//   observe.c     watches a run, to learn which large files it maps and what smaps shows huge
//   staging.c     reads in the launcher's plan what can be done for those files and for the data
//   arms.c        lists the ways to run it, and drops those that do not get their pages
//   contest.c     decides which arms run in each round, and when the answer is clear
//   rounds.c      runs those rounds; runs.c does one run, with each command under a keeper.c
//   doubts.c      notices work that cannot be judged as it was given
//   conclusion.c  puts the verdict in words, and report.c prints it with the figures

#include "contest.h"
#include "keeper.h"
#include "lib/launch/plan.h"
#include "lib/proc/system.h"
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

struct arm {
  const char *name;
  unsigned parts;
  const char *prefix; // shell words in front of the command, if the user has added the arm
  const char **flags; // for hugealign-run, up to "--" and a null
  bool may_win;
  struct observation seen;
  size_t warmings;
  double cold_seconds; // what they took in all, beyond the time for memory that was warm
};

#define MAX_ADDED_ARMS 15

// What the user asks for.
struct bench_request {
  char **command;                                        // the words of COMMAND or of the server
  const char *server, *ready, *load, *prepare, *against; // for a shell; each may be null
  const char *input;                                     // a path, or null
  bool has_unread_input;                                 // our own stdin has, which no run gets
  struct metric metric;
  struct identity user;
  struct file_list files; // those of --with; the first run adds those that it maps
  struct arm added[MAX_ADDED_ARMS];
  size_t added_count;
  size_t rounds;         // or 0, to go by the budget
  double budget_seconds; // or 0 for none
  double timeout_seconds;
  int in_turns; // set by getopt
  bool json;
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

// Exits with a message on misuse.
void read_request(int argc, char **argv, struct bench_request *request);

// One run of an arm: the command, or a server that is ready and the load on it.
struct run {
  struct bench *bench;
  const struct arm *arm;
  struct kept server; // unused for a command
  struct kept timed;  // waits until it is advanced
  double staging_seconds;
  struct sample sample; // once it has ended
  const char *failure;  // a line that says what went wrong, and then the last output
};

// finish_run() must follow.
struct run start_run(struct bench *bench, const struct arm *arm);

// Waits for it for SECONDS at most, and returns whether it has more to do.
bool advance(struct run *run, double seconds);

void finish_run(struct run *run);

void show_failure(const char *failure);

// Exits with FAILURE as its message, unless that is null or comes of Ctrl-C.
void give_up_on(const char *failure);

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

static inline double seconds_since(uint64_t ns) {
  return (double)(monotonic_ns() - ns) / 1e9;
}

// Whether the budget is used up, or Ctrl-C was pressed.
bool must_stop(struct bench *bench);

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
