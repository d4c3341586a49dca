// SPDX-License-Identifier: 0BSD
#ifndef HUGEALIGN_LINUX_H
#define HUGEALIGN_LINUX_H

// The parts of the kernel's interface that are newer than the headers of systems that we build on.

#include "basics.h"

enum {
  LINUX_MADV_PAGEOUT = 21,         // from Linux 5.4
  LINUX_MADV_POPULATE_READ = 22,   // from 5.14
  LINUX_MADV_POPULATE_WRITE = 23,  // from 5.14
  LINUX_MADV_DONTNEED_LOCKED = 24, // from 5.18
  LINUX_MADV_COLLAPSE = 25,        // from 6.1
  LINUX_MAP_FIXED_NOREPLACE = 0x100000,
  LINUX_MAP_HUGE_SHIFT = 26,
  LINUX_MFD_CLOEXEC = 1,
  LINUX_MFD_NOEXEC_SEAL = 8,
  LINUX_PR_GET_THP_DISABLE = 42,
};

// A transparent huge page is what one base page of 8-byte table entries maps.
static inline uint64_t thp_size_for(uint64_t base_page) {
  return base_page * base_page / 8;
}

// The bits of an entry of /proc/PID/pagemap.
#define PAGEMAP_PRESENT (UINT64_C(1) << 63)
#define PAGEMAP_SWAPPED (UINT64_C(1) << 62)
#define PAGEMAP_FILE (UINT64_C(1) << 61)
#define PAGEMAP_EXCLUSIVE (UINT64_C(1) << 56)

// Older kernels leave PAGEMAP_FILE clear for a huge page of a file, which then looks modified.
static inline bool entry_is_modified(uint64_t entry) {
  return (entry & (PAGEMAP_PRESENT | PAGEMAP_SWAPPED)) && !(entry & PAGEMAP_FILE);
}

// The PAGEMAP_SCAN ioctl of Linux 6.7.
#define SCAN_IOCTL 0xc0606610U
#define SCAN_HUGE (1U << 6)
#define SCAN_PRESENT_AND_HUGE (1U << 3 | SCAN_HUGE)

struct scan_region {
  struct range range;
  uint64_t categories;
};

struct scan_request {
  uint64_t size, flags;
  struct range range;
  uint64_t walk_end, regions, region_count, max_pages;
  uint64_t inverted, all_of, any_of, returned;
};

// Asks for the first stretch of huge pages in RANGE.
static inline struct scan_request huge_scan(struct range range, struct scan_region *found) {
  return (struct scan_request){.size = sizeof(struct scan_request),
                               .range = range,
                               .regions = (uintptr_t)found,
                               .region_count = 1,
                               .all_of = SCAN_PRESENT_AND_HUGE,
                               .returned = SCAN_PRESENT_AND_HUGE};
}

#endif
