// SPDX-License-Identifier: 0BSD
//
// MADV_HUGEPAGE is a flag that stays on a mapping, and khugepaged refills whatever is purged under
// it. Only MADV_NOHUGEPAGE takes it back, and that in turn forbids a collapse. So we record where
// we have set each. A purge in a signal handler must be recorded too, so there is no lock.

static struct record {
  uint64_t slots_in_use; // never falls
  uint64_t ranges[MOST_ADVISED_RANGES];
} advised, withdrawn, lazily_freed; // pagemap does not show MADV_FREE, and a collapse would undo it

static bool add_to_record(struct record *record, struct range range) {
  for (uint64_t i = 0; i < LOAD(record->slots_in_use); i++) {
    uint64_t word = LOAD(record->ranges[i]);
    struct range other = unpack_range(word);
    uint64_t both = pack_range(range_around(range, other));
    bool touches = word && (other.start == range.end || other.end == range.start);
    if (touches && both && REPLACE(record->ranges[i], word, both))
      return true;
  }
  for (uint64_t i = 0; i < MOST_ADVISED_RANGES && pack_range(range); i++) {
    uint64_t unused = 0, count = LOAD(record->slots_in_use);
    while (count <= i && !REPLACE(record->slots_in_use, count, i + 1))
      continue;
    if (!LOAD(record->ranges[i]) && REPLACE(record->ranges[i], unused, pack_range(range)))
      return true;
  }
  return false;
}

// Gives ADVICE, unless it is 0, to what RECORD has of RANGE. Returns how many bytes that is.
static uint64_t visit_record(struct record *record, struct range range, int advice) {
  uint64_t bytes = 0;
  for (uint64_t i = 0; i < LOAD(record->slots_in_use); i++) {
    struct range part = intersect(unpack_range(LOAD(record->ranges[i])), range);
    if (advice && range_size(part))
      sys_madvise(part, advice);
    bytes += range_size(part);
  }
  return bytes;
}

static void withdraw(struct range range) {
  sys_madvise(range, MADV_NOHUGEPAGE);
  add_to_record(&withdrawn, range);
}

static void cut_from_record(struct record *record, struct range range, bool withdraws) {
  for (uint64_t i = 0; i < LOAD(record->slots_in_use); i++) {
    uint64_t word = LOAD(record->ranges[i]);
    for (struct range old; old = unpack_range(word), overlap(old, range);) {
      struct range cut = intersect(old, range), above = {cut.end, old.end};
      if (!REPLACE(record->ranges[i], word, pack_range((struct range){old.start, cut.start})))
        continue;
      if (range_size(above) && !add_to_record(record, above) && record == &advised)
        withdraw(above);
      if (withdraws)
        withdraw(cut);
      break;
    }
  }
}

static void withdraw_advice(struct range range) {
  cut_from_record(&advised, range, true);
}

// For a range that is unmapped, or that the program advises itself.
static void forget_advice(struct range range) {
  cut_from_record(&advised, range, false);
  cut_from_record(&withdrawn, range, false);
}

static void advise(struct range range) {
  forget_advice(range);
  if (add_to_record(&advised, range))
    sys_madvise(range, MADV_HUGEPAGE);
}

// Before mremap, which moves a mapping with its advice. Returns whether all of it has ours.
static bool take_advice_along(struct range range) {
  bool is_advised = range_size(range) && visit_record(&advised, range, 0) == range_size(range);
  if (!is_advised)
    withdraw_advice(range);
  cut_from_record(&advised, range, false);
  return is_advised;
}

static void move_withdrawn(struct range old, struct range now) {
  bool is_withdrawn = range_size(old) && visit_record(&withdrawn, old, 0) == range_size(old);
  cut_from_record(&withdrawn, old, false);
  forget_advice(now);
  if (is_withdrawn)
    add_to_record(&withdrawn, now);
}

// Our own MADV_NOHUGEPAGE is lifted for the moment. The huge pages outlast its return.
static int collapse(struct range range) {
  visit_record(&withdrawn, range, MADV_HUGEPAGE);
  int error = sys_madvise(range, LINUX_MADV_COLLAPSE);
  visit_record(&withdrawn, range, MADV_NOHUGEPAGE);
  return error;
}

// The highest aligned address at which SIZE bytes are free for now. Null if there is none.
static void *aligned_room(uint64_t size) {
  struct range wanted = range_at(0, size + process.window);
  struct sys_result room = sys_mmap(wanted, PROT_NONE, PRIVATE_ANONYMOUS, NO_FILE, 0);
  if (room.error)
    return NULL;
  sys_munmap(range_at(room.value, range_size(wanted)));
  return (void *)align_down(room.value + process.window, process.window);
}
