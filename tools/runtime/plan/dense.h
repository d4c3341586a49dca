// SPDX-License-Identifier: 0BSD
#ifndef HUGEALIGN_DENSE_H
#define HUGEALIGN_DENSE_H

// The search for ranges that MADV_COLLAPSE can make huge at next to no cost in memory. It needs
// only /proc/PID/pagemap, so it runs inside a process and outside it.

#include "linux.h"

#include <sys/syscall.h>

// A collapse fills in the pages that are missing. This many in 512 keeps the growth under 3%.
#define MOST_MISSING_IN_512 14

#define COLLAPSE_TRIES 3 // EAGAIN means that a page was locked or pinned at that moment

// A page that was only read is the zero page, and one that a fork shares would be copied. Neither
// is exclusive.
#define OWN_PAGE (PAGEMAP_PRESENT | PAGEMAP_EXCLUSIVE)

struct pagemap {
  int fd;
  uint64_t base_page;
  // Makes a system call, and returns a negative number if it fails.
  long (*call)(long number, uint64_t a, uint64_t b, uint64_t c, uint64_t d);
  uint64_t entries[512];
};

// The bytes of RANGE whose pages have all of BITS. What cannot be read counts as absent.
static inline uint64_t bytes_with(struct pagemap *map, struct range range, uint64_t bits) {
  uint64_t count = 0, end = range.end / map->base_page;
  for (uint64_t page = range.start / map->base_page; page < end; page += COUNT_OF(map->entries)) {
    uint64_t size = min_u64(end - page, COUNT_OF(map->entries)) * sizeof *map->entries;
    long got =
        map->call(SYS_pread64, map->fd, (uintptr_t)map->entries, size, page * sizeof *map->entries);
    for (long i = 0; i < got / (long)sizeof *map->entries; i++)
      count += (map->entries[i] & bits) == bits;
  }
  return count * map->base_page;
}

static inline bool is_dense(uint64_t resident, struct range range) {
  return resident >= range_size(range) - range_size(range) / 512 * MOST_MISSING_IN_512;
}

// Takes from the front of REST the next aligned range of the huge page size that may have small
// pages. Returns an empty one at the end. From Linux 6.7 the kernel skips what is huge or empty.
// Before that each range is returned, and collapsing one that is huge already does nothing.
static inline struct range take_small_window(struct pagemap *map, struct range *rest) {
  uint64_t size = thp_size_for(map->base_page);
  uint64_t start = align_up(rest->start, size), end = align_down(rest->end, size);
  struct scan_region found = {0};
  struct scan_request request = huge_scan((struct range){start, end}, &found);
  request.inverted = SCAN_HUGE;
  request.max_pages = 1;
  long count = start < end ? map->call(SYS_ioctl, map->fd, SCAN_IOCTL, (uintptr_t)&request, 0) : 0;
  if (count == 0) {
    rest->start = rest->end;
    return range_at(0, 0);
  }
  struct range window = range_at(count > 0 ? align_down(found.range.start, size) : start, size);
  rest->start = window.end;
  return window;
}

#endif
