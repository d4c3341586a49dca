// SPDX-License-Identifier: MIT
#ifndef HUGEALIGN_NAMESPACE_H
#define HUGEALIGN_NAMESPACE_H

// A private mount namespace, and a tmpfs in it.

#include "runtime/plan/basics.h"

enum namespace_step {
  STEP_NONE,
  STEP_USER_NAMESPACE,
  STEP_ID_MAPS,
  STEP_MOUNT_NAMESPACE,
  STEP_PROPAGATION,
  STEP_TMPFS,
  STEP_HUGE_PAGE, // only in a rehearsal
};

// The step that failed, if any, and its errno.
struct refusal {
  enum namespace_step step;
  int error;
};

// Whether this process has to enter a user namespace in order to mount.
bool needs_user_namespace(void);

bool has_any_capability(void);

struct refusal enter_namespace(void);

// The tmpfs hides DIRECTORY for a moment, until it is unmounted from there.
struct refusal mount_staging(bool huge, const char **directory);

// A directory on a new tmpfs with huge pages that is mounted nowhere, or -1. The descriptor is left
// open across exec. This process stays in its namespaces.
int open_huge_tmpfs(void);

// How much of RANGE, whole huge pages of the file FD, the page tables show huge once it is mapped.
uint64_t huge_bytes_of(int fd, struct range range);

#endif
