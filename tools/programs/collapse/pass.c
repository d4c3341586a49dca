// SPDX-License-Identifier: MIT
//
// MADV_COLLAPSE fills in whatever is missing from a range, and copies what a fork shares. So each
// range is looked at immediately before it is collapsed, however long the pass has taken.

#include "collapse.h"

#include "lib/base/text.h"
#include "lib/proc/cgroup.h"

#include <errno.h>
#include <sys/uio.h>
#include <unistd.h>

#define PROCESS_MADVISE 440 // on every architecture

#define MOST_GROWTH_PERCENT 3
#define WINDOWS_PER_LIMIT_CHECK 32
#define PROGRESS_DELAY (500 * MILLISECOND)

struct work {
  struct pass *pass;
  struct process process;
  struct pace pace;
  uint64_t resident, tried;
  uint64_t progress_from; // the time from which progress is shown
};

// Returns 0 or errno.
static int collapse(int pidfd, struct range range) {
  struct iovec vector = {(void *)(uintptr_t)range.start, range_size(range)};
  return syscall(PROCESS_MADVISE, pidfd, &vector, 1, LINUX_MADV_COLLAPSE, 0) < 0 ? errno : 0;
}

static enum cause_kind stop_for(int error) {
  static const enum cause_kind stops[] = {
      [ESRCH] = CAUSE_GONE,
      [EACCES] = CAUSE_PERMISSION_DENIED,
      [EPERM] = CAUSE_NO_CAPABILITY,
      [EBUSY] = CAUSE_MEMORY_LIMIT, // the cgroup could not be charged
      [ENOMEM] = CAUSE_NO_FREE_HUGE_PAGE,
  };
  return (size_t)error < COUNT_OF(stops) ? stops[error] : CAUSE_NONE;
}

static int collapse_and_rest(struct work *work, struct range range) {
  uint64_t cpu_time = clock_ns(CLOCK_THREAD_CPUTIME_ID), start = monotonic_ns();
  int error = EAGAIN;
  for (int try = 0; error == EAGAIN && try < COLLAPSE_TRIES; try++)
    error = collapse(work->pass->pidfd, range);
  cpu_time = clock_ns(CLOCK_THREAD_CPUTIME_ID) - cpu_time;
  work->pass->collapse_cpu_time += cpu_time;
  rest(&work->pace, cpu_time, monotonic_ns() - start);
  return error;
}

static void show_progress(const struct work *work) {
  if (monotonic_ns() < work->progress_from)
    return;
  struct scope scope = open_scope();
  fprintf(stderr, "\r%d: %s tried, of %s resident\033[K", work->pass->pid, size_text(work->tried),
          size_text(work->resident));
  close_scope(scope);
}

// Code is seldom mapped in full, even where all of it is in the page cache. So it may be sparse,
// as long as the process as a whole grows no more than it may.
static bool is_worth_it(const struct work *work, const struct small_window *window, bool is_code) {
  uint64_t added = work->pass->added + range_size(window->range) - window->resident;
  uint64_t allowed = (work->resident - min_u64(work->resident, added)) / 100 * MOST_GROWTH_PERCENT;
  return window->is_dense || (is_code && window->resident && added <= allowed);
}

// Returns how much of the mapping was found fit.
static uint64_t collapse_mapping(struct work *work, size_t index, bool is_code) {
  struct pass *pass = work->pass;
  struct window_search search = search_mapping(&work->process, index);
  uint64_t fit = 0;
  for (struct small_window window; !pass->stop && next_small_window(&search, &window);) {
    uint64_t size = range_size(window.range);
    pass->copy_on_write += window.is_copy_on_write ? size : 0;
    if (!is_worth_it(work, &window, is_code))
      continue;
    if (work->tried / size % WINDOWS_PER_LIMIT_CHECK == 0 &&
        (pass->stop = limit_against_collapsing(pass->pid)))
      break;
    int error = pass->is_dry_run ? 0 : collapse_and_rest(work, window.range);
    // ENOMEM is also the answer for a range that has just been unmapped.
    if (error != ENOMEM || bytes_with(&search.pagemap, window.range, PAGEMAP_PRESENT))
      pass->stop = stop_for(error);
    pass->added += error ? 0 : size - window.resident;
    pass->refused += error == EAGAIN ? size : 0;
    fit += size;
    work->tried += size;
    show_progress(work);
  }
  return fit - min_u64(fit, search.huge_again);
}

static struct data_use use_of(const struct process *process, enum memory memory) {
  struct data_use use = {0};
  for (const struct mapping *m = process->mappings; m < process->mappings + process->mapping_count;
       m++) {
    use.resident += memory_of(m) == memory ? max_u64(m->resident, m->huge) : 0;
    use.huge += memory_of(m) == memory ? m->huge : 0;
  }
  return use;
}

// Only the page tables say what has become huge.
static void measure_outcomes(struct pass *pass) {
  struct process process;
  if (open_process(pass->pid, &process))
    pass->stop = CAUSE_GONE;
  for (int memory = 0; memory < MEMORY_COUNT; memory++) {
    struct outcome *outcome = &pass->outcomes[memory];
    struct data_use after = use_of(&process, memory);
    *outcome = (struct outcome){after, after.huge - min_u64(after.huge, outcome->after.huge)};
  }
  close_process(&process);
}

void make_pass(struct pass *pass) {
  static const enum memory code_last[] = {MEMORY_HEAP, MEMORY_SHARED, MEMORY_CODE};
  struct work work = {.pass = pass, .pace = start_pace(pass->pid)};
  work.progress_from = isatty(STDERR_FILENO) ? monotonic_ns() + PROGRESS_DELAY : UINT64_MAX;
  if (open_process(pass->pid, &work.process))
    pass->stop = work.process.is_closed ? CAUSE_PERMISSION_DENIED : CAUSE_GONE;
  else if (work.process.pagemap_fd < 0)
    pass->stop = CAUSE_PERMISSION_DENIED;
  else if (has_opted_out(pass->pid, MEMORY_COUNT))
    pass->stop = CAUSE_TURNED_OFF;
  else if (!pass->is_dry_run) // an empty range tests the permission
    pass->stop = stop_for(collapse(pass->pidfd, range_at(0, 0)));

  for (size_t i = 0; i < work.process.mapping_count; i++)
    work.resident += work.process.mappings[i].resident;
  for (size_t turn = 0; turn < COUNT_OF(code_last); turn++) {
    enum memory memory = code_last[turn];
    pass->outcomes[memory].after = use_of(&work.process, memory);
    bool is_wanted = !pass->stop && !has_opted_out(pass->pid, memory);
    for (size_t i = 0; is_wanted && i < work.process.mapping_count; i++)
      if (memory_of(&work.process.mappings[i]) == memory)
        pass->outcomes[memory].collapsed += collapse_mapping(&work, i, memory == MEMORY_CODE);
  }
  close_process(&work.process);
  if (monotonic_ns() >= work.progress_from)
    fputs("\r\033[K", stderr);
  if (work.tried && !pass->is_dry_run)
    measure_outcomes(pass);
}
