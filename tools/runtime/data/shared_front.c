// SPDX-License-Identifier: 0BSD
//
// A buffer pool fills in order. The sweep would make it huge only after all of its page faults, and
// then by a copy. So we wait at the front of the used part, and collapse each window as it is
// entered, provided that the one before it is filled.
//
// A window that has been collapsed looks filled, so samples must stay small. Workers cannot share
// an account of credit, so the samples lie at fixed offsets in the mapping.

static struct {
  uint64_t address; // of the window that we wait for; 0 for none
  uint64_t looks_waited;
  int64_t looks_until_check;
} front;

static void wait_at(uint64_t address) {
  STORE(front.address, address);
  front.looks_waited = 0;
}

static bool is_entered(uint64_t address) {
  return resident_for_any_worker(
      range_at(address + PAGES_TO_ENTER * process.base_page, process.base_page));
}

static uint64_t eighths_resident(uint64_t address) {
  return resident_for_any_worker(range_at(address, process.window)) / (process.window / 8);
}

// REST starts with a dense window. If it has several used parts, this finds the end of one.
static void find_front(struct range rest) {
  for (rest = whole_windows(rest); range_size(rest) > process.window;) {
    uint64_t middle = align_down(rest.start + range_size(rest) / 2, process.window);
    *(is_entered(middle) ? &rest.start : &rest.end) = middle;
  }
  wait_at(rest.end);
}

// Anything may have been mapped at WINDOW since we began to wait, as after a shmdt.
static bool has_credit_for(struct range window) {
  struct mapping m;
  bool is_found = false;
  open_reader(&maps_reader, "/proc/self/maps");
  for (const char *line; !is_found && (line = next_maps_line());)
    is_found = parse_mapping(line, &m) && range_covers(m.range, window);
  close_reader(&maps_reader);
  if (!is_found || !can_be_huge_shared(&m))
    return false;
  uint64_t offset = m.offset + window.start - m.range.start;
  uint64_t past_sample = offset % (WINDOWS_PER_SHARED_SAMPLE * process.window);
  return past_sample && past_sample <= most_credit();
}

static void notice_entry(struct range window) {
  bool fills_in_order = eighths_resident(window.start - process.window) >= FILLED_PAGES_IN_8;
  wait_at(fills_in_order ? window.end : 0);
  uint64_t started = sys_clock_ns(CLOCK_THREAD_CPUTIME_ID);
  bool saves_faults = eighths_resident(window.start) < 4; // unless another worker was there first
  if (fills_in_order && saves_faults && !is_paused() && has_credit_for(window))
    collapse_and_judge(window, started);
}

// The checks thin out while the front stands still.
static void follow_front_if_due(void) {
  if (!LOAD(front.address) || !counts_down(&front.looks_until_check) || !try_lock())
    return;
  if (machine_allows() && front.address && is_entered(front.address))
    notice_entry(range_at(front.address, process.window));
  uint64_t looks = min_u64(1 + front.looks_waited / FRONT_CHECK_DIVISOR, MOST_LOOKS_PER_CHECK);
  front.looks_waited += looks;
  STORE(front.looks_until_check, (int64_t)looks);
  unlock();
}
