// SPDX-License-Identifier: 0BSD
//
// The slow collapse of what is dense. It costs no memory, reaches every allocator, and mends a heap
// that a fork has split. We start no thread, so it runs a step at a time in the program's calls.

// Times are the process's CPU time.
static struct sweep {
  uint64_t address; // where it goes on; 0 between two sweeps
  uint64_t next_step, ended, faults_at_start;
  uint64_t clock_read, looks_per_reading;
  int64_t looks_until_clock;
} sweep = {.looks_until_clock = FIRST_LOOKS_BEFORE_CLOCK};

static bool is_heap(const struct mapping *m) {
  return m->access == (PF_R | PF_W) && !m->inode && !is_word(m->path, "[stack]");
}

// Returns false once the step's time is up.
static bool sweep_mapping(struct pagemap *map, const struct mapping *m, uint64_t deadline) {
  struct range rest = {max_u64(m->range.start, sweep.address), m->range.end};
  for (struct range window; window = take_small_window(map, &rest), range_size(window);) {
    uint64_t in_use = is_heap(m) ? bytes_with(map, window, OWN_PAGE) : shared_in_use(map, window);
    if (is_dense(in_use, window) && !is_heap(m))
      find_front(m, window);
    if (is_dense(in_use, window) && !visit_record(&lazily_freed, window, 0))
      collapse(window);
    sweep.address = window.end;
    if (sys_clock_ns(CLOCK_THREAD_CPUTIME_ID) >= deadline)
      return false;
  }
  return true;
}

// Returns whether the sweep has come to its end.
static bool take_step(bool with_heap, uint64_t deadline) {
  struct pagemap *map = open_own_pagemap();
  bool has_time = true;
  struct mapping m;
  open_reader(&maps_reader, "/proc/self/maps");
  for (const char *line; has_time && map->fd != NO_FILE && (line = next_maps_line());)
    if (parse_mapping(line, &m) &&
        (is_heap(&m) ? with_heap : process.has_shared && can_be_huge_shared(&m)))
      has_time = sweep_mapping(map, &m, deadline);
  close_reader(&maps_reader);
  sys_close(map->fd);
  return has_time;
}

// A collapse holds the old pages and the new one for a moment, so it needs room.
static bool begins_sweep(uint64_t now) {
  uint64_t faults = usage_so_far().ru_minflt;
  bool has_faulted = (faults - sweep.faults_at_start) * process.base_page >= process.window / 2;
  if (sweep.ended && !has_faulted && now < sweep.ended + REST_WITHOUT_FAULTS)
    return false;
  sweep.faults_at_start = faults;
  return find_free_memory().bytes >= CREDIT_DIVISOR * process.window;
}

// Shared memory outlives a worker and serves them all, so it need not wait for the worker to age.
static void sweep_at(uint64_t now) {
  bool with_heap = process.has_heap && now >= CPU_TIME_BEFORE_SWEEP && !LOAD(process.frees_lazily);
  if (now < sweep.next_step || !(with_heap || process.has_shared))
    return;
  uint64_t started = sys_clock_ns(CLOCK_THREAD_CPUTIME_ID);
  bool rests = !sweep.address && !begins_sweep(now);
  if (!rests && take_step(with_heap, started + SWEEP_STEP_TIME)) {
    sweep.address = 0;
    sweep.ended = now;
  }
  uint64_t pause = (sys_clock_ns(CLOCK_THREAD_CPUTIME_ID) - started) * CPU_TIME_DIVISOR;
  uint64_t rest = sweep.address ? 0 : min_u64(now, REST_AFTER_FAULTS);
  sweep.next_step = now + max_u64(process.settings.budget_ms ? pause : 0, rest);
}

static uint64_t read_clock(void) {
  uint64_t now = sys_clock_ns(CLOCK_PROCESS_CPUTIME_ID), looks = sweep.looks_per_reading;
  sweep.looks_per_reading = now - sweep.clock_read < CLOCK_INTERVAL ? 2 * looks + 1 : looks / 2;
  sweep.clock_read = now;
  return now;
}

static void sweep_if_due(void) {
  follow_front_if_due();
  if (!counts_down(&sweep.looks_until_clock) || !try_lock())
    return;
  bool can_sweep = machine_allows() && machine.can_collapse;
  if (can_sweep)
    sweep_at(read_clock());
  STORE(sweep.looks_until_clock,
        can_sweep ? (int64_t)min_u64(sweep.looks_per_reading, 1 << 16) : 1 << 30);
  unlock();
}
