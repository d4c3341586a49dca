// SPDX-License-Identifier: MIT

#include "bench.h"
#include "lib/base/text.h"
#include "lib/cli/program.h"

// An arm must raise the huge share of the heap or of shared memory by this much. An allocator that
// asks for huge pages by itself, as Go's does, gets a few more or fewer in each run.
#define NOTABLE_SHARE 0.1

// A run this brief may end between two looks, so it is watched again before its arm is left out.
#define BRIEF_SECONDS 0.5
#define MOST_WATCHES 3

#define DATA_PARTS (PART_HEAP | PART_SHARED)

// This is the second run, and the first from staged copies. Either may be why it fails.
static void watch_the_control(struct bench *bench) {
  struct arm *control = &bench->arms[CONTROL];
  const char *failure = observe(bench, control, NULL);
  if (failure && files_to_stage(bench, control) && !was_interrupted()) {
    bench->can_stage = false;
    const char *staged_failure = failure;
    if (!(failure = observe(bench, control, NULL))) {
      complain("--tmpfs cannot be measured: the command fails in its namespace. So code is tried "
               "as a copy, against the files as the page cache has them");
      show_failure(staged_failure);
    }
  }
  if (failure && !was_interrupted() && !bench->request.prepare)
    complain(
        "the first run worked, and the second did not. --prepare can undo what a run has done");
  give_up_on(failure);
}

static bool has_more_huge(struct data_use with, struct data_use without) {
  return with.huge > without.huge &&
         share(with.huge, with.resident) >= share(without.huge, without.resident) + NOTABLE_SHARE;
}

static uint64_t huge_code_without_widening(const struct bench *bench) {
  for (const struct arm *arm = bench->arms; arm < bench->arms + bench->arm_count; arm++)
    if (arm->parts == PART_CODE)
      return arm->seen.huge_code;
  return 0;
}

// The parts that the arm claims, and smaps does not show.
static unsigned missing_parts(const struct bench *bench, const struct arm *arm) {
  const struct observation *seen = &arm->seen, *baseline = &bench->arms[BASELINE].seen;
  unsigned shown = (seen->huge_code ? PART_CODE : 0) |
                   (seen->huge_code > huge_code_without_widening(bench) ? PART_WIDEN : 0) |
                   (has_more_huge(seen->data.heap, baseline->data.heap) ? PART_HEAP : 0) |
                   (has_more_huge(seen->data.shared, baseline->data.shared) ? PART_SHARED : 0);
  return arm->parts & ~shown;
}

// Returns the parts that it has not got, and keeps the arm if there are none.
static unsigned try_arm(struct bench *bench, struct arm wanted) {
  struct arm *arm = &bench->arms[bench->arm_count];
  *arm = wanted;
  bench->has_untried_arms |= must_stop(bench);
  if (bench->has_untried_arms)
    return 0;
  choose_flags(bench, arm);
  int watches = 0;
  do
    give_up_on(observe(bench, arm, NULL));
  while (missing_parts(bench, arm) && arm->seen.seconds < BRIEF_SECONDS &&
         ++watches < MOST_WATCHES && !must_stop(bench));
  if ((bench->has_untried_arms = was_interrupted()))
    return 0;
  unsigned missing = missing_parts(bench, arm);
  if (missing)
    complain("the arm %s is left out: smaps does not show that it adds huge pages", arm->name);
  bench->has_dropped_arms |= missing;
  bench->arm_count += !missing;
  return missing;
}

// Whether there is enough of this memory to try, and the launcher has no cause AGAINST it.
static bool is_promising(struct bench *bench, const char *name, struct data_use use,
                         struct cause against) {
  if (use.resident - use.huge < thp_size())
    return false;
  if (against.kind)
    complain("the arm %s is left out: %s", name, cause_text(against));
  bench->has_dropped_arms |= against.kind;
  return !against.kind;
}

static unsigned promising_parts(struct bench *bench) {
  const struct data_uses *data = &bench->arms[BASELINE].seen.data;
  unsigned parts = bench->plain_files.count ? PART_CODE : 0;
  parts |= is_promising(bench, "heap", data->heap, bench->against_heap) ? PART_HEAP : 0;
  parts |= is_promising(bench, "shared", data->shared, bench->against_shared) ? PART_SHARED : 0;
  return parts;
}

static struct arm arm_with(unsigned parts) {
  const char *name = parts & PART_WIDEN ? "widen" : parts & PART_CODE ? "code" : "";
  name = joined(name, "+", parts & PART_HEAP ? "heap" : "");
  name = joined(name, "+", parts & PART_SHARED ? "shared" : "");
  return (struct arm){.name = name, .parts = parts, .may_win = true};
}

// Each part alone, and then each combination of those that work. Every arm takes time from the
// others, so widening is only tried alone and with all the rest.
static void try_parts(struct bench *bench) {
  unsigned parts = promising_parts(bench), widened = PART_CODE | PART_WIDEN;
  for (unsigned part = PART_CODE; part <= PART_SHARED; part <<= 1)
    if (parts & part)
      parts &= ~try_arm(bench, arm_with(part));
  for (unsigned some = 1; some <= (PART_CODE | DATA_PARTS); some++)
    if (!is_power_of_two(some) && !(some & ~parts))
      try_arm(bench, arm_with(some));
  if (bench->is_worth_widening && !try_arm(bench, arm_with(widened)) && parts & DATA_PARTS)
    try_arm(bench, arm_with(widened | parts));
}

// Returns false if it was stopped.
static bool watch_the_baseline(struct bench *bench) {
  struct arm *baseline = &bench->arms[BASELINE], *control = &bench->arms[CONTROL];
  baseline->name = bench->request.against ? "against" : "small";
  control->name = "control";
  bench->arm_count = FIRST_TREATED;
  choose_flags(bench, baseline);
  control->flags = baseline->flags;
  // The first run shows which files the command maps.
  struct timespec run_began;
  clock_gettime(CLOCK_REALTIME, &run_began);
  give_up_on(observe(bench, baseline, &bench->request.files));
  if (!bench->request.against && !was_interrupted())
    consult_plan(bench, &bench->request.files, run_began);
  if (must_stop(bench))
    return false;
  watch_the_control(bench);
  if (was_interrupted())
    return false;
  demand_equal_work(bench, &baseline->seen, &control->seen);
  control->seen.left_its_group |= baseline->seen.left_its_group;
  baseline->seen = control->seen;
  if (baseline->seen.huge_code)
    complain("warning: %s of the code is huge even in the baseline, so a gain will look smaller",
             size_text(baseline->seen.huge_code));
  return true;
}

static void demand_that_turns_work(const struct bench *bench) {
  for (const struct arm *arm = bench->arms; arm < bench->arms + bench->arm_count; arm++)
    if (bench->request.in_turns && arm->seen.left_its_group)
      die_of_misuse(
          "--turns cannot pause this command: a process of it has a process group of its own");
}

void find_arms(struct bench *bench) {
  const struct bench_request *request = &bench->request;
  if ((bench->has_untried_arms = !watch_the_baseline(bench)))
    return;
  demand_that_turns_work(bench);
  if (request->against)
    try_arm(bench, (struct arm){.name = "command", .may_win = true});
  else
    try_parts(bench);
  for (size_t i = 0; i < request->added_count; i++)
    try_arm(bench, request->added[i]);
  demand_that_turns_work(bench);
}
