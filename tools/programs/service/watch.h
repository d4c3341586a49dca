// SPDX-License-Identifier: MIT
#ifndef HUGEALIGN_SERVICE_WATCH_H
#define HUGEALIGN_SERVICE_WATCH_H

// The companion's process, which stays while the service runs.

#include <stdbool.h>
#include <stddef.h>
#include <sys/stat.h>

// Either a file that has a copy, or a library of ours that is named in a list.
struct watched {
  const char *path;
  struct stat status;    // when it was copied
  const char *dependent; // the copy or the list; null once that has been withdrawn
  bool is_library;
};

struct watch {
  struct watched *files;
  size_t count;
};

void add_to_watch(struct watch *watch, struct watched file);

// This process exits, which lets the service start. A child with no capabilities watches on.
_Noreturn void watch_in_background(struct watch *watch);

#endif
