// SPDX-License-Identifier: 0BSD
//
// A walk over this process's mappings. The kernel lists them from the lowest address up, so finding
// one costs as much as all below it. A walk that stays open goes on where it was: asked about 1,000
// libraries in ascending order, it reads the list once.

#include "../plan/mapping.h"
#include "sys.h"

#define MAPS_LINE_SIZE 1024

enum maps_detail {
  MAPS_BRIEF,
  MAPS_DETAILED, // smaps, for which the kernel walks the page tables of each mapping
};

struct maps {
  struct mapping current;
  bool guarded; // the current mapping has ARCH_GUARD_PROT; known only if detailed

  enum maps_detail detail;
  struct range wanted;
  uint64_t passed;    // the end of the mapping before the current one
  bool offer_current; // it was read for an earlier range, and may touch this one too
  struct reader reader;
  char line[MAPS_LINE_SIZE];
};

// close_maps() must follow. Nothing is opened before the first seek_maps().
INTERNAL void start_maps(struct maps *maps, enum maps_detail detail) {
  maps->detail = detail;
  maps->guarded = false;
  maps->reader.fd = NO_FILE;
}

INTERNAL void close_maps(struct maps *maps) {
  close_reader(&maps->reader);
}

// Whether next_mapping() ended because the list could not be read.
static inline bool maps_failed(const struct maps *maps) {
  return maps->reader.failed;
}

// Makes next_mapping() step through the mappings that touch WANTED.
INTERNAL void seek_maps(struct maps *maps, struct range wanted) {
  maps->wanted = wanted;
  maps->offer_current =
      maps->reader.fd != NO_FILE && !maps_failed(maps) && wanted.start >= maps->passed;
  if (maps->offer_current)
    return;
  close_reader(&maps->reader);
  open_reader(&maps->reader,
              maps->detail == MAPS_DETAILED ? "/proc/self/smaps" : "/proc/self/maps");
  maps->current.range = range_at(0, 0);
  maps->passed = 0;
}

// VmFlags is the last line of an entry.
static bool read_details(struct maps *maps) {
  char line[128];
  while (read_record(&maps->reader, '\n', line, sizeof line)) {
    const char *flags = after_prefix(line, "vmflags:");
    if (flags) {
      maps->guarded = false;
      for (; ARCH_GUARD_PROT && *flags; flags++)
        maps->guarded |= after_prefix(flags, ARCH_GUARD_VMFLAG) != NULL;
      return true;
    }
    parse_mapping_detail(line, &maps->current);
  }
  return false;
}

static bool read_entry(struct maps *maps) {
  maps->passed = maps->current.range.end;
  if (!read_record(&maps->reader, '\n', maps->line, sizeof maps->line))
    return false;
  if (!parse_mapping(maps->line, &maps->current) ||
      (maps->detail == MAPS_DETAILED && !read_details(maps)))
    maps->reader.failed = true;
  return !maps->reader.failed;
}

INTERNAL bool next_mapping(struct maps *maps) {
  bool is_offered = maps->offer_current && overlap(maps->current.range, maps->wanted);
  maps->offer_current = false;
  if (is_offered)
    return true;
  while (maps->current.range.end < maps->wanted.end && read_entry(maps))
    if (overlap(maps->current.range, maps->wanted))
      return true;
  return false;
}
