// SPDX-License-Identifier: 0BSD
//
// mremap grows or moves only a range that the kernel holds as one mapping. A program may build such
// a range from pieces, or map afresh over a part of it, and count on the kernel to merge them. But
// pieces with and without advice do not merge, and once both have pages they never will. So the
// program's call is made for each piece in turn.

static struct sys_result sys_mremap(struct range old, uint64_t size, int flags, uint64_t target) {
  return sys_call6(SYS_mremap, old.start, range_size(old), size, flags, target, 0);
}

// Growing in place over the first stack must fail, and the error tells why.
static bool is_one_mapping(struct range range) {
  uint64_t size = process.first_stack + process.base_page - range.start;
  return sys_mremap(range, size, 0, 0).error != EFAULT;
}

// Empty if RANGE starts with a hole. It needs no /proc, which a sandbox may have closed.
static struct range first_piece(struct range range) {
  uint64_t low = range.start, high = range.end;
  while (low < high) {
    uint64_t middle = align_up(low + (high - low) / 2, process.base_page);
    if (is_one_mapping((struct range){range.start, middle}))
      low = middle;
    else
      high = middle - process.base_page;
  }
  return (struct range){range.start, low};
}

// FLAGS is as smaps lists them: " rd wr mr mw me ac hg ". Soft-dirty does not hinder a merge.
static uint64_t hash_without_advice(const char *flags, bool *has_advice) {
  uint64_t hash = 1;
  for (; flags[0] && flags[1] && flags[2]; flags += 3) {
    bool is_advice = after_prefix(flags, " hg") || after_prefix(flags, " nh");
    *has_advice |= is_advice;
    if (!is_advice && !after_prefix(flags, " sd"))
      hash = hash * 65599 + (uint64_t)(flags[1] << 8 | flags[2]);
  }
  return hash;
}

// Whether smaps shows mappings that differ in nothing but advice. Unknown without smaps.
OWN_FRAME static enum answer is_split_by_advice(struct range range) {
  if (LOAD(process.is_sandboxed))
    return UNKNOWN;
  char line[160];
  struct reader smaps;
  struct mapping m = {0};
  uint64_t first_hash = 0;
  bool differs = false, has_advice = false;
  open_reader(&smaps, "/proc/self/smaps");
  while (m.range.start < range.end && read_record(&smaps, '\n', line, sizeof line)) {
    const char *flags = after_prefix(line, "vmflags:");
    if (*line == lower_case(*line)) {
      parse_mapping(line, &m);
    } else if (flags && overlap(m.range, range)) {
      uint64_t hash = hash_without_advice(flags, &has_advice);
      first_hash = first_hash ? first_hash : hash;
      differs |= m.inode || hash != first_hash;
    }
  }
  close_reader(&smaps);
  return smaps.failed ? UNKNOWN : has_advice && !differs ? YES : NO;
}

static bool is_withdrawn(uint64_t address) {
  return visit_record(&withdrawn, range_at(address, 1), 0);
}

// Empty if RANGE has a hole, or a split that is not of our making. Without smaps, ours are those at
// which our flag ends.
static struct range last_piece(struct range range) {
  enum answer is_ours = LOAD(advised.slots_in_use) ? is_split_by_advice(range) : NO;
  struct range piece = is_ours == NO ? range_at(0, 0) : first_piece(range);
  while (range_size(piece) && piece.end < range.end) {
    if (is_ours == UNKNOWN && is_withdrawn(piece.end - 1) == is_withdrawn(piece.end))
      return range_at(0, 0);
    piece = first_piece((struct range){piece.end, range.end});
  }
  return piece;
}

// For an mremap that has failed with EFAULT. Carries it out if only our advice stood in its way.
static struct sys_result remap_in_pieces(struct range old, uint64_t size, int flags,
                                         uint64_t target) {
  struct range kept = intersect(old, range_at(old.start, size));
  struct range last = old.end <= process.first_stack ? last_piece(kept) : range_at(0, 0);
  if (!range_size(last))
    return (struct sys_result){0, EFAULT};
  uint64_t offset = last.start - old.start;
  last.end = old.end;
  if (!(flags & ~MREMAP_MAYMOVE)) {
    int error = sys_mremap(last, size - offset, 0, 0).error;
    if (!error || !flags)
      return (struct sys_result){old.start, error};
  }
  struct sys_result room = {target, 0};
  if (!(flags & MREMAP_FIXED))
    room = sys_mmap(range_at(0, size), PROT_NONE, PRIVATE_ANONYMOUS, NO_FILE, 0);
  if (room.error)
    return room;
  // The last piece goes first: only it grows, and so only it can be refused.
  room.error = sys_mremap(last, size - offset, flags | MREMAP_FIXED, room.value + offset).error;
  if (room.error && !(flags & MREMAP_FIXED))
    sys_munmap(range_at(room.value, size));
  for (struct range piece = {0, old.start};
       !room.error &&
       (piece = first_piece((struct range){piece.end, last.start}), range_size(piece));)
    sys_mremap(piece, range_size(piece), flags | MREMAP_FIXED,
               room.value + piece.start - old.start);
  return room;
}
