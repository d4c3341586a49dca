// SPDX-License-Identifier: 0BSD
//
// Private mappings, of the program or of its allocator. Each that is large enough for a huge page
// is either advised as a whole while it is new, or left small as a sample.

// The last few mappings that were left small. An allocator may still be filling the last two.
static struct range samples[4];
static uint64_t samples_taken, bytes_mapped;
static bool kernel_misaligns; // before Linux 6.7

// Where THP is set to "always", credit buys only an aligned address, and only on an older kernel.
static bool uses_credit(void) {
  return bytes_mapped >= WINDOWS_LEFT_ALONE * process.window && machine_allows() &&
         (!machine.always_huge || LOAD(kernel_misaligns));
}

// A loop that maps a buffer and hardly touches it should not pay for a look at each.
static void read_samples(struct range within, bool is_leaving) {
  static uint64_t faults_before;
  uint64_t faults = usage_so_far().ru_minflt;
  if ((faults - faults_before) * process.base_page < process.window / 8 * FILLED_PAGES_IN_8)
    return;
  faults_before = faults;
  for (uint64_t age = COUNT_OF(samples); age; age--) {
    struct range *sample = &samples[(samples_taken - age) % COUNT_OF(samples)];
    if (overlap(*sample, within) && earn_credit(MAPPING_ACCOUNT, *sample, is_leaving || age > 2))
      *sample = range_at(0, 0);
  }
}

static void drop_samples(struct range range) {
  for (struct range *sample = samples; sample < samples + COUNT_OF(samples); sample++)
    if (overlap(*sample, range))
      *sample = range_at(0, 0);
}

static bool pay_for(uint64_t size, bool may_borrow) {
  if (!uses_credit())
    return false;
  if (!has_credit(MAPPING_ACCOUNT, size))
    read_samples(ANYWHERE, false);
  return spend_credit(MAPPING_ACCOUNT, size) || (may_borrow && take_loan(size));
}

// RANGE is a whole new mapping. If it is MAP_NORESERVE, the program expects it to stay sparse.
static void notice_mapped(struct range range, bool may_borrow) {
  if (range_size(range) < process.window || !try_lock())
    return;
  drop_samples(range);
  bytes_mapped += range_size(range);
  if (!pay_for(range_size(range), may_borrow))
    samples[samples_taken++ % COUNT_OF(samples)] = range;
  else if (!machine.always_huge)
    advise(range);
  unlock();
}

// Before RANGE is unmapped or purged, while it still shows how full it was.
// A trimmed edge leaves the rest as a sample.
static void notice_leaving(struct range range) {
  sample_for_log();
  if (range_size(range) < process.window || !try_lock())
    return;
  bool has_sample = false;
  for (size_t i = 0; i < COUNT_OF(samples); i++)
    has_sample |= overlap(samples[i], range) != 0;
  if (has_sample && uses_credit())
    read_samples(range, true);
  drop_samples(range);
  unlock();
}

// After mremap, which keeps a mapping's advice. WAS_ADVISED is from take_advice_along().
static void notice_resized(struct range old, struct range now, bool was_advised) {
  if (!was_advised)
    return;
  uint64_t size = align_down(range_size(now), process.window);
  uint64_t growth = size - min_u64(size, align_down(range_size(old), process.window));
  bool is_paid = !growth;
  if (growth && try_lock()) {
    is_paid = pay_for(growth, true);
    unlock();
  }
  if (!is_paid || !add_to_record(&advised, now))
    withdraw(now);
}

// Only for whole windows: other sizes are best packed without gaps.
static void *aligned_hint_for(struct map_call call) {
  if (call.size % process.window || !LOAD(kernel_misaligns) || !try_lock())
    return NULL;
  void *hint = has_credit(MAPPING_ACCOUNT, call.size) ? aligned_room(call.size) : NULL;
  unlock();
  return hint;
}

static void *map_private(struct map_call call) {
  // Any other flag, such as MAP_STACK, MAP_POPULATE or MAP_HUGETLB, leaves nothing to advise.
  int placing = MAP_FIXED | LINUX_MAP_FIXED_NOREPLACE;
  if (call.flags & ~(PRIVATE_ANONYMOUS | MAP_NORESERVE | placing) || call.prot != READ_WRITE)
    return pass_on(call);
  bool kernel_chooses = !call.hint && !(call.flags & placing);
  if (kernel_chooses)
    call.hint = aligned_hint_for(call);
  void *start = pass_on(call);
  if (start == MAP_FAILED)
    return start;
  if (kernel_chooses && call.size % process.window == 0 && address_of(start) % process.window)
    STORE(kernel_misaligns, true);
  forget_advice(pages_at(start, call.size));
  notice_mapped(pages_at(start, call.size), !(call.flags & MAP_NORESERVE));
  return start;
}
