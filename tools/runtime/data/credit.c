// SPDX-License-Identifier: 0BSD
//
// Huge pages are asked for in advance only on credit. Memory that the program has filled on small
// pages earns it. When it is spent, new memory stays small, and so becomes the next sample.
//
// All of this needs the lock.

// A full brk heap says nothing about a table that is mapped beside it, so each has its own credit.
enum account { BREAK_ACCOUNT, MAPPING_ACCOUNT, ACCOUNT_COUNT };

static struct credit {
  uint64_t bytes[ACCOUNT_COUNT];
  uint64_t saved_ns;   // by the last few huge pages
  bool has_lost;       // by the last one
  uint64_t resumes_at; // in the process's CPU time
} credit;

static bool is_paused(void) {
  return credit.resumes_at && sys_clock_ns(CLOCK_PROCESS_CPUTIME_ID) < credit.resumes_at;
}

// After a collapse. If that has failed, or huge pages cost more than they save, all credit is lost.
// A huge page takes 0.1 ms when one is free. It takes 3 to 20 ms when the kernel must compact
// memory, or a virtual machine's host must supply it.
static void judge_collapse(int error, uint64_t started) {
  uint64_t worth = process.window / process.base_page * SMALL_FAULT_NS;
  uint64_t cost = sys_clock_ns(CLOCK_THREAD_CPUTIME_ID) - started;
  uint64_t saved = credit.saved_ns + (error ? 0 : worth);
  if (cost <= saved || !process.settings.budget_ms) {
    credit.saved_ns = min_u64(saved - min_u64(saved, cost), SAVINGS_REMEMBERED * worth);
    credit.has_lost = false;
    return;
  }
  // One slow page may be chance, and only a second in a row brings a pause.
  uint64_t pause = credit.has_lost ? (cost - saved) * CPU_TIME_DIVISOR : 0;
  process.has_backed_off |= credit.has_lost;
  credit = (struct credit){.has_lost = true,
                           .resumes_at = sys_clock_ns(CLOCK_PROCESS_CPUTIME_ID) + pause};
}

static void collapse_and_judge(struct range window) {
  uint64_t started = sys_clock_ns(CLOCK_THREAD_CPUTIME_ID);
  judge_collapse(collapse(window), started);
}

// Not by ru_maxrss, which outlasts an exec and so can be that of a large parent.
static uint64_t most_credit(void) {
  struct free_memory memory = find_free_memory();
  uint64_t peak = number_in_file(OWN_STATUS, "vmhwm:", 0) << 10;
  return min_u64(LEAST_CREDIT_WINDOWS * process.window + peak / 2,
                 memory.bytes / (memory.is_limited ? CREDIT_DIVISOR_UNDER_LIMIT : CREDIT_DIVISOR));
}

// An estimate, from a few parts of SAMPLE. One that is filled goes to FOUND.
static uint64_t filled_bytes(struct range sample, struct range *found) {
  sample = range_size(whole_windows(sample)) ? whole_windows(sample) : sample;
  uint64_t windows = range_size(sample) / process.window, filled = 0;
  uint64_t stride = (windows + WINDOWS_SAMPLED - 1) / WINDOWS_SAMPLED;
  struct pagemap *map = open_own_pagemap();
  for (uint64_t i = 0; i < windows; i += stride) {
    struct range part = range_at(sample.start + i * process.window, process.window);
    if (bytes_with(map, part, OWN_PAGE) >= process.window / 8 * FILLED_PAGES_IN_8) {
      filled += min_u64(stride, windows - i) * process.window;
      *found = part;
    }
  }
  sys_close(map->fd);
  return filled;
}

// Bytes of filled samples that must come before one earns again. An allocator's first mappings are
// often its own sparse tables, so doubt begins only with the first credit.
static uint64_t doubt[ACCOUNT_COUNT];
static bool has_earned[ACCOUNT_COUNT];

// Reads how full SAMPLE is, and adds what that earns. Returns whether it has been judged, as one
// that is not filled is only if it HAD_ITS_TIME.
static bool earn_credit(enum account account, struct range sample, bool had_its_time) {
  struct range found = {0, 0};
  if (is_paused())
    return false;
  uint64_t filled = filled_bytes(sample, &found);
  if (!filled && had_its_time && has_earned[account]) {
    credit.bytes[account] = 0;
    doubt[account] = min_u64(doubt[account] + range_size(sample) * SPARSE_SAMPLE_WEIGHT,
                             MOST_DOUBT_WINDOWS * process.window);
  }
  doubt[account] -= min_u64(doubt[account], filled);
  if (!filled || doubt[account])
    return filled || had_its_time;
  has_earned[account] = true;
  credit.bytes[account] = min_u64(credit.bytes[account] + filled * WINDOWS_EARNED, most_credit());
  // Advice is paid for in the program's own page faults, which we cannot time. This tells the
  // price.
  if (account == MAPPING_ACCOUNT && machine.can_collapse && found.start % process.window == 0)
    collapse_and_judge(found);
  return true;
}

static bool has_credit(enum account account, uint64_t size) {
  return size <= credit.bytes[account];
}

static bool spend_credit(enum account account, uint64_t size) {
  if (!has_credit(account, size))
    return false;
  credit.bytes[account] -= size;
  return true;
}

// What one process maps lowers what the next can borrow. So however many start at once, their loans
// together stay below the free memory.
static uint64_t memory_to_lend_from(void) {
  if (process.settings.spare != UINT64_MAX)
    return process.settings.spare;
  return left_in_cgroups() == UINT64_MAX ? uncommitted_memory() : 0;
}

// For a large block, which may be the program's first and last call.
static bool take_loan(uint64_t size) {
  static uint64_t lent, smallest_refused;
  if (size < WINDOWS_FOR_A_LOAN * process.window || (smallest_refused && size >= smallest_refused))
    return false;
  if (is_paused())
    return false;
  if (!fits_in(lent, size, memory_to_lend_from() / LOAN_DIVISOR)) {
    smallest_refused = size;
    return false;
  }
  lent += size;
  return true;
}
