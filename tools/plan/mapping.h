// SPDX-License-Identifier: 0BSD
#ifndef HUGEALIGN_MAPPING_H
#define HUGEALIGN_MAPPING_H

#include "options.h"

#include <elf.h>

#define ACCESS_SHARED 8

// A copy's memfd is called this, followed by the path of the original.
#define COPY_NAME_PREFIX "hugealign:"

// One entry of /proc/PID/maps or smaps.
struct mapping {
  struct range range;
  uint64_t offset, device, inode;
  uint64_t huge, modified; // in bytes, from smaps only
  const char *path;        // points into the parsed line
  unsigned access;         // PF_R, PF_W, PF_X and ACCESS_SHARED
  enum method method;      // the one that makes this kind of mapping
};

static inline bool is_same_file(const struct mapping *a, const struct mapping *b) {
  return a->inode == b->inode && a->device == b->device;
}

INTERNAL bool parse_mapping(const char *line, struct mapping *mapping);

// Takes in one of the "Key: N kB" lines that follow in smaps, and ignores any other.
INTERNAL void parse_mapping_detail(const char *line, struct mapping *mapping);

#endif
