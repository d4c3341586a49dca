// SPDX-License-Identifier: 0BSD
//
// MADV_HUGEPAGE is a flag that stays on a mapping, and khugepaged refills whatever is purged under
// it. So each range that we advise is recorded, to take the advice back when that happens.

static bool has_ever_advised;

// A purge in a signal handler must be recorded too, so there is no lock.
static uint64_t advised_ranges[MOST_ADVISED_RANGES];
static uint64_t slots_in_use; // never falls

static bool join_recorded_neighbour(struct range range) {
  for (uint64_t i = 0; i < LOAD(slots_in_use); i++) {
    uint64_t word = LOAD(advised_ranges[i]);
    struct range other = unpack_range(word);
    uint64_t both = pack_range(range_around(range, other));
    bool touches = word && (other.start == range.end || other.end == range.start);
    if (touches && both && REPLACE(advised_ranges[i], word, both))
      return true;
  }
  return false;
}

static bool add_to_record(struct range range) {
  if (join_recorded_neighbour(range))
    return true;
  for (uint64_t i = 0; i < MOST_ADVISED_RANGES && pack_range(range); i++) {
    uint64_t unused = 0, count = LOAD(slots_in_use);
    while (count <= i && !REPLACE(slots_in_use, count, i + 1))
      continue;
    if (!LOAD(advised_ranges[i]) && REPLACE(advised_ranges[i], unused, pack_range(range)))
      return true;
  }
  return false;
}

// Gives MADV_HUGEPAGE, unless the record is full.
static void advise(struct range range) {
  if (!add_to_record(range))
    return;
  STORE(has_ever_advised, true);
  sys_madvise(range, MADV_HUGEPAGE);
}

// For a range that has brought our advice along from another address.
static void record_advice(struct range range) {
  if (range_size(range) && !add_to_record(range))
    sys_madvise(range, MADV_NOHUGEPAGE);
}

static bool cut_from_record(struct range range, bool withdraws) {
  bool was_recorded = false;
  for (uint64_t i = 0; i < LOAD(slots_in_use); i++) {
    uint64_t word = LOAD(advised_ranges[i]);
    for (struct range old; old = unpack_range(word), overlap(old, range);) {
      struct range cut = intersect(old, range);
      if (!REPLACE(advised_ranges[i], word, pack_range((struct range){old.start, cut.start})))
        continue;
      record_advice((struct range){cut.end, old.end});
      if (withdraws)
        sys_madvise(cut, MADV_NOHUGEPAGE);
      was_recorded = true;
      break;
    }
  }
  return was_recorded;
}

// Gives MADV_NOHUGEPAGE to what we have advised of RANGE.
static void withdraw_advice(struct range range) {
  cut_from_record(range, true);
}

// For a range that is unmapped, or that the program advises itself. Returns whether any of it was
// recorded. Makes no system call unless the record is full.
static bool forget_advice(struct range range) {
  return cut_from_record(range, false);
}

// An address at which SIZE bytes are free for now, and aligned. Null if there is none.
// The highest such address, so that one mapping after another makes no gaps.
static void *aligned_room(uint64_t size) {
  struct range wanted = range_at(0, size + process.window);
  struct sys_result room = sys_mmap(wanted, PROT_NONE, PRIVATE_ANONYMOUS, NO_FILE, 0);
  if (room.error)
    return NULL;
  sys_munmap(range_at(room.value, range_size(wanted)));
  return (void *)align_down(room.value + process.window, process.window);
}
