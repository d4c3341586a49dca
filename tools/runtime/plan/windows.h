// SPDX-License-Identifier: 0BSD
#ifndef HUGEALIGN_WINDOWS_H
#define HUGEALIGN_WINDOWS_H

#include "basics.h"

#include <elf.h>

// A program or library at a load address. Its PT_LOADs ascend and do not wrap around.
struct image {
  const Elf64_Phdr *phdrs;
  size_t phdr_count;
  uint64_t bias; // load address minus link address
  uint64_t base_page;
  uint64_t window_size;
  struct range only; // if it has an end, the link addresses whose windows alone count
};

enum window_kind {
  WINDOW_CODE,    // nothing but code
  WINDOW_PADDED,  // also address space that no segment uses
  WINDOW_MIXED,   // also pages of a read-only segment
  WINDOW_STRAY,   // too little code to spend a huge page on
  WINDOW_BLOCKED, // also writable pages, or addresses outside the object
  WINDOW_KIND_COUNT
};

// Why one mapping of the file cannot replace a window.
enum file_fault {
  FILE_MISALIGNED = 1, // its offset is not a multiple of the window size
  FILE_SHARED = 2,     // the file holds other bytes there than memory does
  FILE_SHORT = 4,      // no segment reaches its last page in the file
};

struct window {
  uint64_t start;
  uint64_t offset; // of START in the file, going by the window's first code segment
  uint64_t code_bytes;
  enum window_kind kind;
  unsigned file_faults;
  const Elf64_Phdr *neighbour;      // what makes it mixed or blocked; null for the object's edge
  const Elf64_Phdr *file_neighbour; // what makes it FILE_SHARED
};

struct coverage {
  uint64_t code_bytes;     // all but those in stray windows
  uint64_t eligible_bytes; // in windows that can be huge
  uint64_t eligible_windows;
  uint64_t by_kind[WINDOW_KIND_COUNT];
};

static inline bool is_load(const Elf64_Phdr *p) {
  return p->p_type == PT_LOAD && p->p_memsz;
}
static inline bool is_code(const Elf64_Phdr *p) {
  return is_load(p) && (p->p_flags & PF_X);
}

static inline struct range window_range(const struct image *image, const struct window *w) {
  return range_at(w->start, image->window_size);
}

static inline bool is_eligible(const struct window *w, bool widen) {
  return w->kind == WINDOW_CODE || w->kind == WINDOW_PADDED || (widen && w->kind == WINDOW_MIXED);
}

static inline uint64_t counted_bytes(const struct window *w) {
  return w->kind == WINDOW_STRAY ? 0 : w->code_bytes;
}

// The file offset that ADDRESS has, or would have, in the mapping of P.
static inline uint64_t offset_of_address(const struct image *image, const Elf64_Phdr *p,
                                         uint64_t address) {
  return address - image->bias - p->p_vaddr + p->p_offset;
}

// With less code than this, a huge page would be mostly padding.
static inline uint64_t least_code_for(uint64_t page_size) {
  return page_size / 2;
}

// The base pages within RANGE that a loader maps for P. None unless it is a PT_LOAD.
INTERNAL struct range pages_within(const struct image *image, const Elf64_Phdr *p,
                                   struct range range);

// Whether any segment that has all of FLAGS has a page in RANGE.
INTERNAL bool has_segment(const struct image *image, struct range range, unsigned flags);

// From the first page of the first segment to the last page of the last.
INTERNAL struct range image_span(const struct image *image);

// Steps to the next window that holds code. Start with a zeroed WINDOW.
INTERNAL bool next_window(const struct image *image, struct window *window);

INTERNAL struct coverage plan_coverage(const struct image *image, bool widen);

// The huge pages that a copy takes. Without an eligible window, what it would take once relinked.
INTERNAL uint64_t pages_needed(const struct image *image, bool widen);

// Whether to treat an object that was neither linked nor patched for huge pages.
INTERNAL bool is_worth_a_huge_page(const struct image *image);

#endif
