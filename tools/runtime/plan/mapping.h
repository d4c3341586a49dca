// SPDX-License-Identifier: 0BSD
#ifndef HUGEALIGN_MAPPING_H
#define HUGEALIGN_MAPPING_H

#include "methods.h"

#include <elf.h>

#define ACCESS_SHARED 8

// A copy's memfd is called this, followed by the path of the original.
#define COPY_NAME_PREFIX "hugealign:"

// What holds the pages of a mapping. That is all that the kernel tells: any loader maps a file,
// and any program may have anonymous code.
enum backing { BACKING_FILE, BACKING_OUR_MEMFD, BACKING_ANONYMOUS, BACKING_HUGETLB };

// One entry of /proc/PID/maps or smaps.
struct mapping {
  struct range range;
  uint64_t offset, device, inode;
  uint64_t huge, modified; // in bytes, from smaps only
  uint64_t resident;       // likewise, and not in the stub
  const char *path;        // points into the parsed line
  unsigned access;         // PF_R, PF_W, PF_X and ACCESS_SHARED
  enum backing backing;
};

static inline bool is_same_file(const struct mapping *a, const struct mapping *b) {
  return a->inode == b->inode && a->device == b->device;
}

INTERNAL bool parse_mapping(const char *line, struct mapping *mapping);

// For the "Key: N kB" lines that follow in smaps. 0 unless LINE has KEY.
INTERNAL uint64_t bytes_under(const char *line, const char *key);

// Takes in one of those lines, and ignores any other.
INTERNAL void parse_mapping_detail(const char *line, struct mapping *mapping);

// The method under whose name reports count huge code that has BACKING.
INTERNAL enum method method_credited_for(enum backing backing);

#endif
