// SPDX-License-Identifier: MIT
#ifndef HUGEALIGN_PROC_PROCESS_H
#define HUGEALIGN_PROC_PROCESS_H

// Another process's memory, seen through /proc alone. It is neither stopped nor traced.

#include "runtime/plan/data_use.h"

#include <stdio.h>

// What else smaps says of a mapping.
struct mapping_extras {
  uint64_t proportional; // its resident bytes, each divided by the number of processes that map it
  bool advised, refused; // by MADV_HUGEPAGE and MADV_NOHUGEPAGE
  bool lazily_freed;     // it has pages that MADV_FREE has released, and that are still resident
  uint64_t stacks_end;   // up to this address it holds the stacks of threads; else 0
};

struct process {
  int pid;
  bool is_closed;                // to us, for lack of permission
  int pagemap_fd;                // negative if it may not be read
  struct mapping *mappings;      // in ascending order
  struct mapping_extras *extras; // one for each mapping
  size_t mapping_count;
};

// close_process() must follow. Returns null, or why the process cannot be read.
const char *open_process(int pid, struct process *process);
void close_process(struct process *process);

// Appends the mappings in SMAPS. Returns false if it could not be read to its end.
bool read_smaps(FILE *smaps, struct process *process);

// By PR_SET_THP_DISABLE, which it may have inherited.
bool has_disabled_thp(int pid);

// The index of the first mapping that ends above ADDRESS, or the count.
size_t mapping_from(const struct process *process, uint64_t address);

// What smaps shows on huge pages of this process's own mapping at ADDRESS.
uint64_t own_huge_bytes_at(uint64_t address);

// Whether all of RANGE is on huge pages. Only Linux 6.7 and later can tell.
enum answer scan_for_huge(const struct process *process, struct range range);

struct data_uses data_uses_of(const struct process *process);

struct page_counts {
  bool known;
  uint64_t total, present, modified;
};

struct page_counts count_pages(const struct process *process, struct range range);

#endif
