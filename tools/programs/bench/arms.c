// SPDX-License-Identifier: MIT

#include "bench.h"
#include "lib/base/text.h"
#include "lib/cli/arguments.h"
#include "lib/cli/program.h"
#include "lib/proc/system.h"
#include "lib/stage/stage.h"
#include <stdlib.h>
#include <string.h>
#include <time.h>

static bool is_later(struct timespec a, struct timespec b) {
  return a.tv_sec != b.tv_sec ? a.tv_sec > b.tv_sec : a.tv_nsec > b.tv_nsec;
}

// A file that the run has written, as a build does, could not be written again under a mount.
static struct hindrance keep_large_files(struct bench *bench, const struct file_list *found,
                                         struct timespec run_began) {
  struct staging staging = {0};
  choose_candidates(&staging, found);
  for (struct candidate *c = staging.candidates; c < staging.candidates + staging.count; c++) {
    if (c->fate == FATE_CHOSEN && is_later(c->file.status.st_ctim, run_began)) {
      c->fate = FATE_LEFT_ALONE;
      c->remark = "the command writes it";
    }
    if (c->fate == FATE_CHOSEN)
      add_file(&bench->files, c->path);
    else if (c->fate == FATE_LEFT_ALONE)
      complain("%s stays as it is in every arm: %s", c->path, c->remark);
  }
  struct hindrance hindrance = memory_against_staging(&staging);
  free_staging(&staging);
  return hindrance;
}

static void discover(struct bench *bench) {
  struct file_list found = {0};
  const struct request *request = &bench->request;
  add_implied_files(&found, request->command ? request->command[0] : NULL);
  for (size_t i = 0; i < request->named_files.count; i++)
    add_file(&found, request->named_files.paths[i]);
  struct timespec run_began;
  clock_gettime(CLOCK_REALTIME, &run_began);
  observe(bench, &bench->arms[SMALL], &found);
  if (request->in_turns && bench->arms[SMALL].seen.left_its_group)
    die_of_misuse(
        "--turns cannot pause this command: a process of it has a process group of its own");
  struct hindrance hindrance = keep_large_files(bench, &found, run_began);
  free(found.paths);

  if (!hindrance.cause)
    hindrance = setting_against_staging(false);
  if (!hindrance.cause)
    hindrance = rehearse_staging(true);
  bench->can_stage = !hindrance.cause;
  if (hindrance.cause && bench->files.count)
    complain("--tmpfs cannot be measured: %s. So code is tried as a copy, against the files as the "
             "page cache has them. Remedy: %s",
             hindrance.message, hindrance.remedy);
}

// The parts that the arm claims, and smaps does not show.
static unsigned missing_parts(const struct arm *arm) {
  const struct observation *seen = &arm->seen;
  unsigned shown = (seen->huge_code ? PART_CODE : 0) | (seen->data.heap.huge ? PART_HEAP : 0) |
                   (seen->data.shared.huge ? PART_SHARED : 0);
  return arm->parts & ~shown;
}

// Returns whether it has its pages.
static bool try_arm(struct bench *bench, struct arm wanted) {
  struct arm *arm = &bench->arms[bench->arm_count];
  *arm = wanted;
  observe(bench, arm, NULL);
  if (missing_parts(arm))
    complain("the arm %s is left out: smaps does not show its huge pages", arm->name);
  else
    bench->arm_count++;
  bench->has_dropped_arms |= missing_parts(arm);
  return !missing_parts(arm);
}

// The parts that the command has enough of to try.
static unsigned promising_parts(const struct bench *bench) {
  const struct data_uses *data = &bench->arms[SMALL].seen.data;
  uint64_t page = thp_size();
  return (bench->files.count ? PART_CODE : 0) |
         (data->heap.resident - data->heap.huge >= page ? PART_HEAP : 0) |
         (data->shared.resident - data->shared.huge >= page ? PART_SHARED : 0);
}

void find_arms(struct bench *bench) {
  static const struct arm treatments[] = {
      {.name = "code", .parts = PART_CODE},
      {.name = "heap", .parts = PART_HEAP},
      {.name = "shared", .parts = PART_SHARED},
      {.name = "code+heap", .parts = PART_CODE | PART_HEAP},
      {.name = "code+shared", .parts = PART_CODE | PART_SHARED},
      {.name = "heap+shared", .parts = PART_HEAP | PART_SHARED},
      {.name = "code+heap+shared", .parts = PART_CODE | PART_HEAP | PART_SHARED},
  };
  bench->arms[SMALL].name = "small";
  bench->arms[CONTROL].name = "control";
  bench->arm_count = FIRST_TREATED;
  discover(bench);
  observe(bench, &bench->arms[CONTROL], NULL);
  bench->arms[SMALL].seen = bench->arms[CONTROL].seen;
  if (bench->arms[SMALL].seen.huge_code)
    complain("warning: %s of the code is huge even in the baseline, so a gain will look smaller",
             size_text(bench->arms[SMALL].seen.huge_code));

  unsigned parts = promising_parts(bench);
  for (const struct arm *arm = treatments; arm < treatments + COUNT_OF(treatments); arm++)
    if (!(arm->parts & ~parts) && !try_arm(bench, *arm) && is_power_of_two(arm->parts))
      parts &= ~arm->parts;
  for (size_t i = 0; i < bench->request.added_count; i++)
    try_arm(bench, bench->request.added[i]);
}
