// SPDX-License-Identifier: MIT
#ifndef HUGEALIGN_PROC_DATA_ACCOUNT_H
#define HUGEALIGN_PROC_DATA_ACCOUNT_H

// How much of a process's heap and shared memory is huge, and why the rest is not.

#include "process.h"

enum data_kind { DATA_HEAP, DATA_SHARED, DATA_KIND_COUNT };

// X(constant, name, whether that memory could be huge, message)
#define FOR_EACH_DATA_CAUSE(X)                                                                     \
  X(DATA_STACKS, "stacks", false, "the stacks of threads, which are left alone")                   \
  X(DATA_SMALL_PIECES, "small-pieces", false, "in pieces too small to hold a huge page")           \
  X(DATA_TOO_LITTLE, "too-little", false, "the process uses too little to be worth huge pages")    \
  X(DATA_TURNED_OFF, "turned-off", false,                                                          \
    "the program has turned huge pages off, or what started it has")                               \
  X(DATA_IN_A_FILE, "in-a-file", false, "in a file, whose file system chooses the pages")          \
  X(DATA_OUT_OF_REACH, "out-of-reach", false,                                                      \
    "out of our reach: obtained in a way that we do not see, or when memory was short")            \
  X(DATA_FORBIDDEN, "forbidden", true, "this machine's settings forbid transparent huge pages")    \
  X(DATA_NOT_ADVISED, "not-advised", true, "not advised: nothing asked for huge pages")            \
  X(DATA_NOT_GRANTED, "not-granted", true,                                                         \
    "advised, but used before that, split since, or the kernel had no free huge page")

#define AS_DATA_CAUSE(constant, ...) constant,
enum data_cause { FOR_EACH_DATA_CAUSE(AS_DATA_CAUSE) DATA_CAUSE_COUNT };

// What is known of a process beyond its mappings.
struct data_request {
  bool asked[DATA_KIND_COUNT]; // our code is in the process, and was told to treat this kind
  bool is_static;              // so no library can be preloaded
};

struct data_account {
  struct data_use use;
  uint64_t small[DATA_CAUSE_COUNT]; // adds up to what of USE is not huge
};

enum counting {
  COUNT_IN_FULL,
  // A page that N processes map counts 1/N in each, so that their accounts add up. The kernel gives
  // no such share for shared hugetlb pages, which are left out.
  COUNT_PROPORTIONALLY,
};

struct data_account account_for_data(const struct process *process, enum data_kind kind,
                                     const struct data_request *request, enum counting counting);

// A process that uses less of this kind is left on small pages on purpose.
uint64_t least_data_treated(enum data_kind kind);

// What could be huge and is not. It is 0 for a healthy process, however small.
uint64_t missing_data_bytes(const struct data_account *account, enum data_kind kind);

enum data_cause main_data_cause(const struct data_account *account);

bool is_shared_hugetlb(const struct mapping *m);

const char *data_kind_text(enum data_kind kind); // "heap" or "shared memory"
const char *data_cause_name(enum data_cause cause);
const char *data_cause_text(enum data_cause cause, enum data_kind kind);

#endif
