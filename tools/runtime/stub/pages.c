// SPDX-License-Identifier: 0BSD
//
// Questions to the page tables. A system call that succeeds does not prove a huge page, and a page
// that a debugger has changed must not be replaced by the file's. The kernel has three sources:
//
//   PAGEMAP_SCAN  says which pages are huge, but only from Linux 6.7
//   pagemap       says which are present or private, in time proportional to the range
//   smaps         has sums for whole mappings, and costs a walk of every mapping below the range
//
// Each question goes to the cheapest one that can answer it.

// Counts of base pages.
struct census {
  bool known; // false without pagemap, as in a process that is not dumpable
  uint64_t total, present;
  uint64_t modified; // private copies: a breakpoint, a uprobe or a text relocation
  uint64_t mapped_elsewhere;
};

static int pagemap_fd(struct treatment *t) {
  if (!t->pagemap.tried)
    t->pagemap = (struct lazy_file){true, sys_open("/proc/self/pagemap")};
  return t->pagemap.descriptor.fd;
}

OWN_FRAME static struct census take_census(struct treatment *t, struct range range) {
  uint64_t entries[256]; // half a window, to spare the stack
  uint64_t first_page = range.start / t->image.base_page;
  struct census census = {.total = range_size(range) / t->image.base_page};
  for (uint64_t done = 0; done < census.total;) {
    uint64_t wanted = min_u64(census.total - done, COUNT_OF(entries));
    struct sys_result bytes =
        sys_call(SYS_pread64, pagemap_fd(t), (uintptr_t)entries, wanted * sizeof *entries,
                 (first_page + done) * sizeof *entries);
    if (bytes.value < sizeof *entries)
      return (struct census){.total = census.total};
    for (uint64_t i = 0; i < bytes.value / sizeof *entries; i++, done++) {
      // NOLINTNEXTLINE(clang-analyzer-core.UndefinedBinaryOperatorResult): the call filled it
      bool present = entries[i] & PAGEMAP_PRESENT;
      census.present += present;
      census.mapped_elsewhere += present && !(entries[i] & PAGEMAP_EXCLUSIVE);
      census.modified += entry_is_modified(entries[i]);
    }
  }
  census.known = true;
  return census;
}

static bool has_absent_pages(struct treatment *t, uint64_t start) {
  struct census census = take_census(t, window_at(t, start));
  return census.known && census.present < census.total;
}

OWN_FRAME static struct mapping detailed_mapping_at(uint64_t address) {
  struct maps maps;
  start_maps(&maps, MAPS_DETAILED);
  seek_maps(&maps, range_at(address, 1));
  struct mapping found = next_mapping(&maps) ? maps.current : (struct mapping){0};
  close_maps(&maps);
  found.path = NULL;
  return found;
}

// smaps does not say which windows are huge. But if it counts as many as are wholly present, then
// each of those is.
static bool smaps_shows_huge(struct treatment *t, uint64_t start) {
  struct mapping m = detailed_mapping_at(start);
  if (!m.huge || !range_covers(m.range, window_at(t, start)))
    return false;
  uint64_t size = t->image.window_size;
  uint64_t candidates = align_down(m.range.end, size) - align_up(m.range.start, size);
  for (uint64_t at = align_up(m.range.start, size); candidates > m.huge && at + size <= m.range.end;
       at += size)
    candidates -= has_absent_pages(t, at) ? size : 0;
  return m.huge >= candidates;
}

// Faults in the page at ADDRESS, and with it a whole huge page if the page cache has one.
// Linux has MADV_POPULATE_READ only from 5.14.
OUT_OF_LINE static void touch(uint64_t address) {
  if (sys_madvise(range_at(address, 1), LINUX_MADV_POPULATE_READ) == EINVAL)
    is_readable(address);
}

// Faults in the window's share of the segment at INDEX, in one call and not page by page.
static struct range populated_pages(const struct treatment *t, size_t index) {
  struct range pages = pages_within(&t->image, &t->image.phdrs[index], current_window(t));
  if (range_size(pages))
    sys_madvise(pages, LINUX_MADV_POPULATE_READ);
  return pages;
}

// True only if the page tables show the window-sized range at START on huge pages.
static bool is_huge(struct treatment *t, uint64_t start) {
  touch(start);
  struct scan_region found = {0};
  struct scan_request request = huge_scan(window_at(t, start), &found);
  if (!sys_call(SYS_ioctl, pagemap_fd(t), SCAN_IOCTL, (uintptr_t)&request, 0).error)
    return range_size(found.range) == t->image.window_size;
  return !has_absent_pages(t, start) && smaps_shows_huge(t, start);
}

OWN_FRAME static struct outcome check_unmodified_by_smaps(struct range range) {
  struct outcome outcome = SUCCESS;
  struct maps maps;
  start_maps(&maps, MAPS_DETAILED);
  for (seek_maps(&maps, range); next_mapping(&maps);)
    if (maps.current.modified)
      outcome = failure(CAUSE_MODIFIED);
  close_maps(&maps);
  return maps_failed(&maps) ? failure(CAUSE_NO_PROC) : outcome;
}

// Fails unless RANGE is known to hold nothing but what the file holds.
static struct outcome check_unmodified(struct treatment *t, struct range range) {
  struct census census = take_census(t, range);
  // On older kernels a huge page of the file looks like a whole window of modified pages.
  uint64_t pages_of_a_window = t->image.window_size / t->image.base_page;
  if (!census.known || (census.modified && census.modified % pages_of_a_window == 0))
    return check_unmodified_by_smaps(range);
  return census.modified ? failure(CAUSE_MODIFIED) : SUCCESS;
}

// MADV_COLLAPSE, repeated while the kernel finds a page busy. Returns an error number, or 0.
OUT_OF_LINE static int collapse(struct range range) {
  int error = EAGAIN;
  for (int tries = 0; tries < 3 && error == EAGAIN; tries++)
    error = sys_madvise(range, LINUX_MADV_COLLAPSE);
  return error;
}

// Whether MADV_COLLAPSE accepts the kind of mapping that is at ADDRESS.
// With no whole window in its range, the call has nothing else to fail for.
static bool is_collapsible(uint64_t address) {
  return collapse(range_at(address, 1)) == 0;
}
