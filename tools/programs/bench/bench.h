// SPDX-License-Identifier: MIT
#ifndef HUGEALIGN_BENCH_H
#define HUGEALIGN_BENCH_H

// hugealign-bench, in the order in which it works:
//
//   observe.c  watches a run, to learn which large files it maps and what smaps shows huge
//   arms.c     lists the ways to run it, and drops those that do not get their pages
//   rounds.c   times all arms in shuffled rounds, then the best one again in fresh rounds
//   verdict.c  turns the times into ratios with intervals, and those into a verdict

#include "lib/stage/resolve.h"
#include "runtime/plan/data_use.h"

// What an arm puts on huge pages.
enum part { PART_CODE = 1, PART_HEAP = 2, PART_SHARED = 4 };

// The median of paired ratios of speed against small pages, with a 95% interval.
struct estimate {
  double speed, low, high;
  size_t rounds;
};

// The most that smaps has shown in any one process.
struct observation {
  uint64_t huge_code;
  struct data_uses data;
  bool left_its_group; // a process did, and so cannot be made to wait for its turn
};

struct arm {
  const char *name;
  unsigned parts;
  const char *prefix; // of an arm that the user has added; shell words in front of the command
  struct observation seen;
  double *seconds; // for each round of the current phase
  struct estimate screened, estimate;
  double median_seconds;
};

enum { SMALL, CONTROL, FIRST_TREATED, MAX_ARMS = 24 };

struct request {
  char **command; // or else the next three, for a shell
  const char *server, *ready, *load;
  struct file_list named_files;
  struct arm added[MAX_ARMS - 9];
  size_t added_count;
  size_t rounds;
  double timeout_seconds;
  bool in_turns, json;
};

enum verdict { VERDICT_GAIN, VERDICT_NONE, VERDICT_LOSS, VERDICT_NOISY };

struct bench {
  struct request request;
  const char *launcher; // the path of hugealign-run
  bool can_stage, has_dropped_arms;
  struct file_list files; // the large ones
  double staging_seconds;
  struct arm arms[MAX_ARMS];
  size_t arm_count;
  struct arm *best; // null if there is nothing to try
  enum verdict verdict;
  size_t more_rounds; // that a noisy verdict needs
};

// Runs ARM once, untimed, and fills in what it has seen. Adds the large files to FOUND, if given.
void observe(const struct bench *bench, struct arm *arm, struct file_list *found);

void find_arms(struct bench *bench);

// Adds those files that hugealign-run finds from the command alone, or from another FILE of its
// --with.
void add_implied_files(struct file_list *list, const char *command);

// The command line that gives a user what ARM had.
const char *command_line_for(const struct bench *bench, const struct arm *arm);

void measure(struct bench *bench);

// Sorts VALUES.
double median_of(double *values, size_t count);
struct estimate estimate_speed(const double *baseline, const double *seconds, size_t rounds);
void reach_verdict(struct bench *bench);

void print_result(const struct bench *bench);

#endif
