// SPDX-License-Identifier: 0BSD
#ifndef HUGEALIGN_RUN_VARIABLES_H
#define HUGEALIGN_RUN_VARIABLES_H

// Set to 1 in place of the word "require". The library turns it to 0 in the first process that it
// enters, so children and later programs of that process are not bound.
#define REQUIRE_VARIABLE "HUGEALIGN_RUN_REQUIRE"

// The same, for the advice that the first process gives if it has copied much.
#define ADVICE_VARIABLE "HUGEALIGN_RUN_ADVICE"

// For libhugealign-data.so: these numbers, with commas between.
#define DATA_VARIABLE "HUGEALIGN_RUN_DATA"

enum data_setting {
  DATA_SPARE,     // bytes of shared memory to treat at most; 0 to treat none
  DATA_FD,        // a directory on a tmpfs with huge pages, or 0
  DATA_DEVICE,    // of that tmpfs, in case the program has put another file at the descriptor
  DATA_BUDGET_MS, // 0: unlimited
  DATA_LOG,
  DATA_SETTING_COUNT
};

#define ASAN_ANY_LINK_ORDER "verify_asan_link_order=0"

#endif
