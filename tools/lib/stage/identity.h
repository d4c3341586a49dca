// SPDX-License-Identifier: MIT
#ifndef HUGEALIGN_IDENTITY_H
#define HUGEALIGN_IDENTITY_H

// The user that root starts a command as.

#include <sys/types.h>

struct identity {
  const char *name, *home; // NAME is null to stay as we are
  uid_t uid;
  gid_t gid;
};

// For a name or a number. Exits if there is no such user.
struct identity find_user(const char *typed);

// Takes on the user, its groups, and HOME, USER and LOGNAME. Returns null, or what went wrong.
const char *become(const struct identity *user);

#endif
