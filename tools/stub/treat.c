// SPDX-License-Identifier: 0BSD
//
// Gives each method, in order, the windows that are still small.

#include "treat.h"

#include "methods.h"
#include "pages.h"
#include "sys.h"

#include <time.h>

// A collapse can stall in compaction, so the clock is read again after this many windows.
#define RUN_LENGTH 8

static uint64_t now_ns(void) {
  uint64_t time[2] = {0, 0};
  sys2(SYS_clock_gettime, CLOCK_MONOTONIC, (uintptr_t)time);
  return time[0] * 1000000000 + time[1];
}

static bool is_over_budget(const struct task *task, uint64_t started_ns) {
  return task->options.budget_ms && !has_option(task, OPTION_REQUIRE) &&
         (now_ns() - started_ns) / 1000000 >= task->options.budget_ms;
}

// The path of nearly every start on a recent kernel: one call for the current window and the code
// windows right behind it, LIMIT at most. Returns the address up to which all are huge.
static uint64_t collapse_run(const struct job *job, unsigned limit) {
  struct window w = job->window;
  struct range run = range_at(w.start, 0);
  do {
    if (w.start != run.end || w.kind != WINDOW_CODE || w.file_faults)
      break;
    run.end += job->image.window_size;
  } while (--limit && next_window(&job->image, &w));
  return range_size(run) && sys_madvise(run, LINUX_MADV_COLLAPSE) == 0 ? run.end : 0;
}

// Returns whether there was an eligible window, and all are huge now.
static bool run_method(struct task *task, struct job *job, unsigned turn, uint64_t started_ns) {
  enum method method = task->options.methods[turn];
  struct setback *setback = &task->setbacks[method];
  uint64_t huge_up_to = 0;
  unsigned count = 0;
  job->image.window_size = page_size_for(task, method);
  job->window.code_bytes = 0;

  while (next_window(&job->image, &job->window)) {
    if (!is_eligible(&job->window, has_option(task, OPTION_WIDEN)))
      continue;
    unsigned place_in_run = count++ % RUN_LENGTH;
    if (job->window.start < huge_up_to || (turn && is_huge(job, job->window.start)))
      continue;

    long result = 0;
    if (method != METHOD_HUGETLB && !task->thp_allowed)
      result = CAUSE_DISABLED;
    else if (place_in_run == 0 && (turn || count > 1) && is_over_budget(task, started_ns))
      result = CAUSE_BUDGET;
    else if (method != METHOD_FILE)
      result = method == METHOD_COPY ? apply_copy(job) : apply_hugetlb(job);
    else if (setback->failure || !(huge_up_to = collapse_run(job, RUN_LENGTH - place_in_run)))
      result = apply_file(job);

    if (result < 0 && !setback->failure)
      *setback = (struct setback){result, job->window.start};
    if (result <= CAUSE_DISABLED)
      break;
  }
  if (!count)
    setback->failure = CAUSE_NO_WINDOW;
  return !setback->failure;
}

void treat(struct task *task) {
  uint64_t started_ns = now_ns();
  struct job job = {
      .image = task->image, .pagemap_fd = NOT_OPENED, .file_fd = NOT_OPENED, .memfd = NOT_OPENED};
  for (unsigned turn = 0; turn < task->options.method_count && !task->complete; turn++) {
    // Larger hugetlb pages may leave room for the next method at both ends.
    task->complete =
        run_method(task, &job, turn, started_ns) && job.image.window_size <= task->thp_size;
  }
  sys_close(job.pagemap_fd);
  sys_close(job.file_fd);
  sys_close(job.memfd);
  task->elapsed_ns = now_ns() - started_ns;
}
