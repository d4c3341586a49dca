// SPDX-License-Identifier: MIT
#ifndef HUGEALIGN_RUN_COPY_USERS_H
#define HUGEALIGN_RUN_COPY_USERS_H

#include <sys/types.h>

// A process that has the copies on DEVICE mounted, other than a watcher: LIKELY, or if that has
// gone, as a daemon's first process does, any other. 0 if there is none.
pid_t find_user_of_copies(dev_t device, pid_t likely);

#endif
