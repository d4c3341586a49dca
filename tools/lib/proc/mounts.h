// SPDX-License-Identifier: MIT
#ifndef HUGEALIGN_MOUNTS_H
#define HUGEALIGN_MOUNTS_H

#include "runtime/plan/basics.h"

// The source of the tmpfs that files are staged on, by which others recognise it.
#define STAGING_SOURCE "hugealign"

// The name of the process that stays beside staged files, to notice their upgrade.
#define WATCHER_NAME "hugealign-watch"

// Whether the mount namespace of PID has a staged file on DEVICE, which is as struct mapping has
// it.
bool has_staging_mount(int pid, uint64_t device);

// As a tmpfs is. DEVICE is as struct mapping has it.
static inline bool is_on_memory_device(uint64_t device) {
  return device >> 32 == 0;
}

// From stat's form to that one.
uint64_t mapping_device(uint64_t stat_device);

#endif
