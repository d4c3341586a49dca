// SPDX-License-Identifier: MIT
#ifndef HUGEALIGN_INSPECT_DATA_ACCOUNT_H
#define HUGEALIGN_INSPECT_DATA_ACCOUNT_H

// How much of a process's heap and shared memory is huge, and why the rest is not.

#include "lib/base/cause.h"
#include "lib/proc/collapsible.h"

// What is known of a process beyond its mappings.
struct data_request {
  bool asked[MEMORY_COUNT]; // our code is in the process, and was told to make this kind huge
  bool is_static;           // so no library can be preloaded
};

struct data_account {
  struct data_use use;
  uint64_t small[CAUSE_COUNT]; // adds up to what of USE is not huge
  uint64_t dense;              // what of that hugealign-collapse would take
};

struct data_accounts {
  struct data_account in_full;
  // A page that N processes map counts 1/N in each, so that their accounts add up. The kernel gives
  // no such share for shared hugetlb pages, which are left out.
  struct data_account proportional;
};

struct data_accounts account_for_data(const struct process *process, enum memory kind,
                                      const struct data_request *request);

// A process that uses less of this kind has nothing to gain.
uint64_t least_worthwhile(enum memory kind);

// What could be huge and is not. It is 0 for a healthy process, however small. FROM_OUTSIDE says
// that hugealign-collapse is expected to act on the process.
uint64_t missing_data_bytes(const struct data_account *account, enum memory kind,
                            bool from_outside);

enum cause_kind main_data_cause(const struct data_account *account);
struct cause explain_data(enum cause_kind cause, enum memory kind,
                          const struct data_request *request);

// By mmap, by shmget, or as a nameless file on the tmpfs of the launcher or of a service.
bool is_anonymous_shared(const struct mapping *m);
bool is_shared_hugetlb(const struct mapping *m);

const char *data_kind_text(enum memory kind); // "heap" or "shared memory"

#endif
