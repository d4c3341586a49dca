// SPDX-License-Identifier: MIT
#ifndef HUGEALIGN_IDENTITY_H
#define HUGEALIGN_IDENTITY_H

// The user that root starts a command as, and the little privilege that mounting takes. Functions
// that return a string return null, or what went wrong.

#include <stdbool.h>
#include <sys/types.h>

struct identity {
  const char *name, *home; // NAME is null to stay as we are
  uid_t uid;
  gid_t gid, *groups;
  int group_count;
};

// For a name or a number. Exits if there is no such user.
struct identity find_user(const char *typed);

// The same for the value of --user. Only root may name another user, and anyone else stays as is.
struct identity user_argument(const char *typed);

// What this process was given beyond being root, and would lose in becoming USER. Null if nothing.
const char *what_is_lost(const struct identity *user);

// Takes on the user, its groups, and HOME, USER and LOGNAME, and gives up all capabilities.
const char *become(const struct identity *user);

// The same, but the capabilities to mount stay in reserve. They have no effect until they are
// raised, and no program that this process starts gets them.
const char *become_but_keep_mounting(const struct identity *user);
const char *raise_capabilities(void);

const char *drop_capabilities(void);

#endif
