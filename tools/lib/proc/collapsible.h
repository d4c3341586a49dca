// SPDX-License-Identifier: MIT
#ifndef HUGEALIGN_PROC_COLLAPSIBLE_H
#define HUGEALIGN_PROC_COLLAPSIBLE_H

// What of another process MADV_COLLAPSE can make huge. hugealign-collapse acts on this, and
// hugealign-status reports it.

#include "lib/base/cause.h"
#include "process.h"
#include "runtime/plan/dense.h"

enum memory { MEMORY_CODE, MEMORY_HEAP, MEMORY_SHARED, MEMORY_COUNT };

const char *memory_name(enum memory memory);

// MEMORY_COUNT for any other mapping.
enum memory memory_of(const struct mapping *m);

// What keeps every process on this machine from being collapsed, if anything.
struct cause cause_against_collapsing(void);

// Pages of a file can be huge only where the address and the offset are aligned alike.
bool is_aligned_in_its_file(const struct mapping *m);

// Whether the process has turned THP off with prctl, or was started with HUGEALIGN=off.
bool has_opted_out(int pid, enum memory memory);

struct window_search {
  struct pagemap pagemap;
  struct range rest;
  bool is_private;
  uint64_t huge_again; // how much of what the search returns is huge already: see dense.h
};

struct small_window {
  struct range range;
  uint64_t resident;
  bool is_dense;         // collapsing it costs next to no memory
  bool is_copy_on_write; // it would be dense, but for pages that a fork shares, or the zero page
};

// Searches one mapping. Finds nothing in a stack, under MADV_NOHUGEPAGE, among pages that MADV_FREE
// has released, or in a file that is not aligned.
struct window_search search_mapping(const struct process *process, size_t index);
bool next_small_window(struct window_search *search, struct small_window *window);

#endif
