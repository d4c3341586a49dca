// SPDX-License-Identifier: MIT
#ifndef HUGEALIGN_NAMESPACE_H
#define HUGEALIGN_NAMESPACE_H

// A private mount namespace, and a tmpfs in it.

#include "lib/base/cause.h"
#include "runtime/plan/basics.h"

// Whether this process has to enter a user namespace in order to mount.
bool needs_user_namespace(void);

bool has_any_capability(void);

struct cause enter_namespace(void);

// The tmpfs hides DIRECTORY for a moment, until it is unmounted from there.
struct cause mount_staging(bool huge, const char **directory);

// A directory on a new tmpfs with huge pages that is mounted nowhere, or -1. The descriptor is left
// open across exec. This process stays in its namespaces.
int open_huge_tmpfs(void);

// How much of RANGE, whole huge pages of the file FD, the page tables show huge once it is mapped.
uint64_t huge_bytes_of(int fd, struct range range);

#endif
