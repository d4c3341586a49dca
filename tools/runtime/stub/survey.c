// SPDX-License-Identifier: 0BSD
//
// The planner knows only the headers, and the process may no longer look that way: another mapping
// may sit in a gap between segments, the program may have changed the protection of its code, and
// an upgrade may have put another file at its path. Replacing a window blindly would destroy the
// first, undo the second, and run the wrong code for the third. So /proc/self/maps is read first.

// Only smaps tells whether code has ARCH_GUARD_PROT.
#define SURVEY_DETAIL (ARCH_GUARD_PROT ? MAPS_DETAILED : MAPS_BRIEF)

// The parts of a range that nothing maps.
struct gaps {
  unsigned count;
  struct range ranges[3];
};

// Only a hint. A mapping there is the first line of maps, and not the hundredth.
#define LOW_ADDRESS 0x100000

static bool holds_code(const struct treatment *t, const struct mapping *m) {
  return m->backing == BACKING_FILE && m->access == (PF_R | PF_X) &&
         has_segment(&t->image, m->range, PF_X);
}

static void remember_source(struct survey *survey, const struct maps *maps) {
  survey->source = maps->current;
  survey->source.path = survey->path;
  survey->code_prot = PROT_READ | PROT_EXEC;
  if (maps->guarded)
    survey->code_prot |= ARCH_GUARD_PROT;
  copy_string(survey->path, sizeof survey->path, maps->current.path);
}

// Reads as many of the mappings in WANTED as there is room for.
static bool read_regions(struct treatment *t, struct maps *maps, struct range wanted) {
  struct survey *survey = &t->survey;
  survey->count = 0;
  survey->known = wanted;
  for (seek_maps(maps, wanted); next_mapping(maps);) {
    const struct mapping *m = &maps->current;
    if (survey->count == COUNT_OF(survey->regions)) {
      survey->known.end = m->range.start;
      break;
    }
    survey->regions[survey->count++] =
        (struct region){m->range, m->offset, m->inode, m->access, m->backing};
    if (!survey->source.inode && holds_code(t, m))
      remember_source(survey, maps);
  }
  if (maps_failed(maps))
    survey->known = range_at(0, 0);
  return !maps_failed(maps);
}

OWN_FRAME static bool read_regions_anew(struct treatment *t, struct range wanted) {
  struct maps maps;
  start_maps(&maps, SURVEY_DETAIL);
  bool readable = read_regions(t, &maps, wanted);
  close_maps(&maps);
  return readable;
}

// One reading serves all of the object's windows, unless it has very many mappings.
static struct outcome learn_about(struct treatment *t, struct range range) {
  if (range_covers(t->survey.known, range))
    return SUCCESS;
  struct range wanted = image_span(&t->image);
  wanted.start = t->survey.count == COUNT_OF(t->survey.regions) ? range.start : wanted.start;
  if (!(t->process->maps ? read_regions(t, t->process->maps, wanted)
                         : read_regions_anew(t, wanted)))
    return failure(CAUSE_NO_PROC);
  if (range_covers(t->survey.known, range))
    return SUCCESS;
  return wanted.start < range.start ? learn_about(t, range) : failure(CAUSE_OTHER_MAPPING);
}

// Between segments, glibc leaves the file mapped without access, and musl leaves it readable.
static bool is_loaders_work(const struct treatment *t, const struct region *region,
                            struct range piece) {
  if (region->backing != BACKING_FILE || region->inode != t->survey.source.inode ||
      region->access & (PF_W | ACCESS_SHARED))
    return false;
  if (has_segment(&t->image, piece, PF_X))
    return region->access == (PF_R | PF_X);
  return region->access & PF_R || !has_segment(&t->image, piece, 0);
}

static bool add_gap(const struct treatment *t, struct gaps *gaps, struct range gap) {
  if (gap.start >= gap.end)
    return true;
  if (gaps->count == COUNT_OF(gaps->ranges) || has_segment(&t->image, gap, 0))
    return false;
  gaps->ranges[gaps->count++] = gap;
  return true;
}

// Fails unless RANGE holds only what a loader could have left there for this object.
static struct outcome survey_range(struct treatment *t, struct range range, struct gaps *gaps) {
  gaps->count = 0;
  struct outcome outcome = learn_about(t, range);
  if (failed(outcome))
    return outcome;
  uint64_t reached = range.start;
  for (unsigned i = 0; i < t->survey.count; i++) {
    const struct region *region = &t->survey.regions[i];
    struct range piece = intersect(region->range, range);
    if (!range_size(piece))
      continue;
    if (!is_loaders_work(t, region, piece) ||
        !add_gap(t, gaps, (struct range){reached, piece.start}))
      return failure(CAUSE_OTHER_MAPPING);
    reached = piece.end;
  }
  return add_gap(t, gaps, (struct range){reached, range.end}) ? SUCCESS
                                                              : failure(CAUSE_OTHER_MAPPING);
}

// The mapping at ADDRESS, which survey_range() has just accepted. Null in a gap.
OUT_OF_LINE static const struct region *region_at(const struct treatment *t, uint64_t address) {
  for (unsigned i = 0; i < t->survey.count; i++)
    if (range_has(t->survey.regions[i].range, address))
      return &t->survey.regions[i];
  return NULL;
}

// Compares two mappings, since fstat disagrees with maps on btrfs and overlayfs.
OWN_FRAME static bool is_source_file(const struct treatment *t, int fd) {
  struct sys_result mapped = sys_mmap(range_at(LOW_ADDRESS, 1), PROT_NONE, MAP_PRIVATE, fd, 0);
  if (mapped.error)
    return false;
  struct maps maps;
  start_maps(&maps, MAPS_BRIEF);
  seek_maps(&maps, range_at(mapped.value, 1));
  bool same = next_mapping(&maps) && is_same_file(&maps.current, &t->survey.source);
  close_maps(&maps);
  sys_munmap(range_at(mapped.value, 1));
  return same;
}

static struct descriptor open_if_source(const struct treatment *t, const char *path) {
  struct descriptor file = sys_open(path);
  if (file.error || is_source_file(t, file.fd))
    return file;
  sys_close(file.fd);
  return (struct descriptor){NO_FILE, ESTALE};
}

// The file that the object's code is mapped from. The treatment keeps and closes it.
static struct descriptor open_source(struct treatment *t) {
  if (t->source_file.tried)
    return t->source_file.descriptor;
  if (!t->survey.source.inode)
    learn_about(t, current_window(t));
  if (!t->survey.source.inode)
    return (struct descriptor){NO_FILE, ENOENT};
  // A program that was deleted or replaced is still there as /proc/self/exe.
  struct descriptor file = open_if_source(t, t->survey.path);
  t->source_file =
      (struct lazy_file){true, file.error ? open_if_source(t, "/proc/self/exe") : file};
  return t->source_file.descriptor;
}
