// SPDX-License-Identifier: 0BSD
#ifndef HUGEALIGN_DATA_SETTINGS_H
#define HUGEALIGN_DATA_SETTINGS_H

// What libhugealign-data.so is told, as hugealign-heap(7) lists it. A later word overrides an
// earlier one, so a launcher below another appends its own. Unknown words are passed over, since a
// running service may meet a newer library.

#include "../plan/words.h"

#define DATA_LIBRARY "libhugealign-data.so"
#define DATA_VARIABLE "HUGEALIGN_RUN_DATA"

// Where the variable is not set, the words are in a file of this name in the library's folder.
#define DATA_SETTINGS_FILE "hugealign-data.conf"

#define FOR_EACH_DATA_SWITCH(X) X(heap) X(shared) X(pack) X(log) X(force)

struct data_settings {
#define AS_MEMBER(word) bool word;
  FOR_EACH_DATA_SWITCH(AS_MEMBER)
#undef AS_MEMBER
  uint64_t budget_ms;              // only 0 matters: it lifts the limits on time
  uint64_t filters;                // of seccomp, that are known to allow our calls
  uint64_t spare;                  // UINT64_MAX if it was not given
  uint64_t tmpfs_fd, tmpfs_device; // 0 if there is none
  char tmpfs_path[256];
};

#define DEFAULT_DATA_SETTINGS                                                                      \
  ((struct data_settings){.budget_ms = 1, .filters = UINT64_MAX, .spare = UINT64_MAX})

// Applies the words of TEXT, which may be null, in order.
INTERNAL void parse_data_settings(struct data_settings *settings, const char *text);

#endif
