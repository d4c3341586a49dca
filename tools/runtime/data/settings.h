// SPDX-License-Identifier: 0BSD
#ifndef HUGEALIGN_DATA_SETTINGS_H
#define HUGEALIGN_DATA_SETTINGS_H

// What libhugealign-data.so is told, as words with commas between. A later word overrides an
// earlier one, so a launcher below another appends its own. Unknown words are passed over, since a
// running service may meet a newer library.
//
//   heap               treat private memory
//   shared             treat shared memory
//   log                report on stderr
//   force              act even where transparent huge pages are set to "never"
//   budget=MS          for making one shared mapping huge at once; 0 is unlimited
//   spare=BYTES        the memory to spare; without it, the library finds out by itself
//   tmpfs=FD:DEVICE    an open directory on a tmpfs with huge=always, and the st_dev of that
//   tmpfs-path=/PATH   the same by its name, for a program that closes its descriptors
//
// "no-" in front of one of the first four clears it.

#include "../plan/words.h"

#define DATA_LIBRARY "libhugealign-data.so"
#define DATA_VARIABLE "HUGEALIGN_RUN_DATA"

// Where the variable is not set, the words are in a file of this name in the library's folder.
#define DATA_SETTINGS_FILE "hugealign-data.conf"

// A process with less heap than this is left on small pages.
#define SMALL_HEAP_BYTES (8 << 20)

#define FOR_EACH_DATA_SWITCH(X) X(heap) X(shared) X(log) X(force)

struct data_settings {
#define AS_MEMBER(word) bool word;
  FOR_EACH_DATA_SWITCH(AS_MEMBER)
#undef AS_MEMBER
  uint64_t budget_ms;
  uint64_t spare;                  // UINT64_MAX if it was not given
  uint64_t tmpfs_fd, tmpfs_device; // 0 if there is none
  char tmpfs_path[256];
};

#define DEFAULT_DATA_SETTINGS ((struct data_settings){.budget_ms = 1000, .spare = UINT64_MAX})

// Applies the words of TEXT, which may be null, in order.
INTERNAL void parse_data_settings(struct data_settings *settings, const char *text);

#endif
