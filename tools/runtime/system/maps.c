// SPDX-License-Identifier: 0BSD

#include "maps.h"

#include "sys.h"

void start_maps(struct maps *maps, enum maps_detail detail) {
  maps->detail = detail;
  maps->guarded = false;
  maps->reader.fd = NO_FILE;
}

void close_maps(struct maps *maps) {
  close_reader(&maps->reader);
}

void seek_maps(struct maps *maps, struct range wanted) {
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

bool next_mapping(struct maps *maps) {
  bool is_offered = maps->offer_current && overlap(maps->current.range, maps->wanted);
  maps->offer_current = false;
  if (is_offered)
    return true;
  while (maps->current.range.end < maps->wanted.end && read_entry(maps))
    if (overlap(maps->current.range, maps->wanted))
      return true;
  return false;
}
