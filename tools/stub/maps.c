// SPDX-License-Identifier: 0BSD

#include "maps.h"

#include "../plan/words.h"
#include "sys.h"

void open_maps(struct maps *maps, struct range within, bool detailed) {
  open_reader(&maps->reader, detailed ? "/proc/self/smaps" : "/proc/self/maps");
  maps->within = within;
  maps->detailed = detailed;
  maps->guarded = false;
  maps->current.range.end = 0;
}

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

bool next_mapping(struct maps *maps) {
  while (maps->current.range.end < maps->within.end &&
         read_record(&maps->reader, '\n', maps->line, sizeof maps->line)) {
    if (!parse_mapping(maps->line, &maps->current) || (maps->detailed && !read_details(maps))) {
      maps->reader.failed = true;
      return false;
    }
    if (maps->current.range.end > maps->within.start)
      return maps->current.range.start < maps->within.end;
  }
  return false;
}

bool close_maps(struct maps *maps) {
  close_reader(&maps->reader);
  return !maps->reader.failed;
}
