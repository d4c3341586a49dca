// SPDX-License-Identifier: 0BSD
#ifndef HUGEALIGN_BASICS_H
#define HUGEALIGN_BASICS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// The stub is one translation unit and defines this as static, so that none of our names can
// collide with a name of the program that it is linked into.
#ifndef INTERNAL
#define INTERNAL
#endif

// For a small function with many callers. Even under -Os, clang would copy it into each.
#define OUT_OF_LINE __attribute__((noinline))

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

// For a question that the kernel may refuse, or that has not been asked yet.
enum answer { UNKNOWN, NO, YES };

static inline uint64_t min_u64(uint64_t a, uint64_t b) {
  return a < b ? a : b;
}
static inline uint64_t max_u64(uint64_t a, uint64_t b) {
  return a > b ? a : b;
}
static inline bool is_power_of_two(uint64_t n) {
  return n && !(n & (n - 1));
}

// UNIT is a power of two.
static inline uint64_t align_down(uint64_t n, uint64_t unit) {
  return n & ~(unit - 1);
}
static inline uint64_t align_up(uint64_t n, uint64_t unit) {
  return align_down(n + unit - 1, unit);
}

// From START up to, but not including, END.
struct range {
  uint64_t start, end;
};

static inline struct range range_at(uint64_t start, uint64_t size) {
  return (struct range){start, start + size};
}

static inline struct range intersect(struct range a, struct range b) {
  uint64_t start = max_u64(a.start, b.start);
  return (struct range){start, max_u64(start, min_u64(a.end, b.end))};
}

static inline uint64_t range_size(struct range r) {
  return r.end - r.start;
}
static inline uint64_t overlap(struct range a, struct range b) {
  return range_size(intersect(a, b));
}
static inline bool range_has(struct range r, uint64_t n) {
  return r.start <= n && n < r.end;
}

static inline bool range_covers(struct range outer, struct range inner) {
  return outer.start <= inner.start && inner.end <= outer.end;
}

// The smallest range that covers both. An empty one counts for nothing.
OUT_OF_LINE __attribute__((unused)) static struct range range_around(struct range a,
                                                                     struct range b) {
  if (!range_size(a) || !range_size(b))
    return range_size(a) ? a : b;
  return (struct range){min_u64(a.start, b.start), max_u64(a.end, b.end)};
}

#define ANYWHERE ((struct range){0, UINT64_MAX})

// Whether SIZE bytes at OFFSET end within LIMIT. Cannot overflow.
static inline bool fits_in(uint64_t offset, uint64_t size, uint64_t limit) {
  return offset <= limit && size <= limit - offset;
}

#endif
