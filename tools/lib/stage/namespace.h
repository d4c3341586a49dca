// SPDX-License-Identifier: MIT
#ifndef HUGEALIGN_NAMESPACE_H
#define HUGEALIGN_NAMESPACE_H

// A private mount namespace, and a tmpfs in it.

#include "runtime/plan/basics.h"

// Why files cannot be staged here. CAUSE, a stable name, is null if they can.
struct hindrance {
  const char *cause, *message, *remedy;
};

#define NO_HINDRANCE ((struct hindrance){NULL, NULL, NULL})

// A tmpfs would override "never", so it is for us to respect it, unless told to FORCE.
struct hindrance setting_against_staging(bool force);

// Tries all that staging takes in a child process, since a namespace cannot be left again.
struct hindrance rehearse_staging(bool huge);

// Whether this process has to enter a user namespace in order to mount.
bool needs_user_namespace(void);

// These two return null, or what went wrong.
const char *enter_namespace(void);

// The tmpfs hides DIRECTORY for a moment, until it is unmounted from there.
const char *mount_staging(bool huge, const char **directory);

// A directory on a new tmpfs with huge pages that is mounted nowhere, or -1. The descriptor is left
// open across exec. This process stays in its namespaces.
int open_huge_tmpfs(void);

// How much of RANGE, whole huge pages of the file FD, the page tables show huge once it is mapped.
uint64_t huge_bytes_of(int fd, struct range range);

#endif
