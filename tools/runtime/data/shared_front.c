// SPDX-License-Identifier: 0BSD
//
// A buffer pool fills in order. The sweep would make it huge only after all of its page faults, and
// then by a copy. So we wait at the front of the used part, and collapse each window on entry.
//
// Such a window looks filled, so samples must stay on small pages. Workers cannot share an account
// of credit. Instead they agree on the samples, by their offsets in the mapping.

static struct front {
  struct range rest;      // of the mapping, from the window that we wait for; may be empty
  uint64_t origin, inode; // the mapping has offset 0 at this address
  uint64_t looks_waited;
  int64_t looks_until_check;
} front;

static bool fills_out_of_order;

static bool is_entered(uint64_t address) {
  return shared_bytes_in(range_at(address + ENTRY_PAGE * process.base_page, process.base_page)) > 0;
}

static uint64_t eighths_resident(uint64_t address) {
  return shared_bytes_in(range_at(address, process.window)) / (process.window / 8);
}

static bool is_sample(uint64_t address) {
  return (uint32_t)((address - front.origin) / process.window * SAMPLE_RATE) < SAMPLE_RATE;
}

// DENSE is a window of M. If several used parts follow, this finds the end of one.
static void find_front(const struct mapping *m, struct range dense) {
  struct range used = {dense.start, whole_windows(m->range).end};
  while (range_size(used) > process.window) {
    uint64_t middle = align_down(used.start + range_size(used) / 2, process.window);
    *(is_entered(middle) ? &used.start : &used.end) = middle;
  }
  front = (struct front){
      {used.end, whole_windows(m->range).end}, m->range.start - m->offset, m->inode, 0, 0};
}

static bool follows_filled_samples(uint64_t address) {
  for (int samples = 0; samples < FILLED_SAMPLES_NEEDED; samples += is_sample(address)) {
    address -= process.window;
    if (address < front.origin || eighths_resident(address) < FILLED_PAGES_IN_8)
      return false;
  }
  return true;
}

// Anything may have taken the mapping's place, as after a shmdt.
static bool is_still_mapped(struct range window) {
  struct mapping m;
  bool is_found = false;
  open_reader(&maps_reader, "/proc/self/maps");
  for (const char *line; !is_found && (line = next_maps_line());)
    is_found = parse_mapping(line, &m) && range_covers(m.range, window);
  close_reader(&maps_reader);
  return is_found && m.inode == front.inode && can_be_huge_shared(&m);
}

// Returns whether to go on to the next window. If not, the sweep finds the front again.
static bool notice_entry(struct range window) {
  fills_out_of_order = eighths_resident(window.start - process.window) < FILLED_PAGES_IN_8;
  bool saves_faults = eighths_resident(window.start) < 4; // unless another worker was there first
  if (fills_out_of_order || !saves_faults || is_sample(window.start) || is_paused() ||
      !follows_filled_samples(window.start))
    return true;
  uint64_t started = sys_clock_ns(CLOCK_THREAD_CPUTIME_ID);
  if (most_credit() < LEAST_CREDIT_WINDOWS * process.window || !is_still_mapped(window))
    return false;
  int error = EAGAIN;
  for (int tries = 0; error == EAGAIN && tries < COLLAPSE_TRIES; tries++)
    error = collapse(window);
  if (error == EINVAL) // as after MADV_NOHUGEPAGE, which says nothing of a huge page's price
    return false;
  judge_collapse(error, started);
  return true;
}

// The checks thin out while the front stands still.
static void follow_front_if_due(void) {
  if (!LOAD(front.rest.end) || !counts_down(&front.looks_until_check) || !try_lock())
    return;
  if (fills_out_of_order || !range_size(front.rest) || !machine_allows()) {
    front = (struct front){0};
  } else if (is_entered(front.rest.start)) {
    bool goes_on = notice_entry(range_at(front.rest.start, process.window));
    front.rest.start = goes_on ? front.rest.start + process.window : front.rest.end;
    front.looks_waited = 0;
  }
  uint64_t looks = min_u64(1 + front.looks_waited / FRONT_CHECK_DIVISOR, MOST_LOOKS_PER_CHECK);
  front.looks_waited += looks;
  STORE(front.looks_until_check, (int64_t)looks);
  unlock();
}
