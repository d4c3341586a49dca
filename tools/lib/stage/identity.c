// SPDX-License-Identifier: MIT

#include "identity.h"
#include "lib/base/text.h"
#include "lib/cli/program.h"
#include "runtime/plan/words.h"
#include <grp.h>
#include <pwd.h>
#include <stdlib.h>
#include <unistd.h>

struct identity find_user(const char *typed) {
  uint64_t number;
  const char *rest = parse_digits(typed, 10, &number);
  const struct passwd *entry = getpwnam(typed);
  if (!entry && rest && !*rest && number < UINT32_MAX)
    entry = getpwuid((uid_t)number);
  if (!entry)
    die("--user: there is no user '%s'", typed);
  return (struct identity){copy_text(entry->pw_name), copy_text(entry->pw_dir), entry->pw_uid,
                           entry->pw_gid};
}

const char *become(const struct identity *user) {
  if (!user->name)
    return NULL;
  if (initgroups(user->name, user->gid) != 0 || setgid(user->gid) != 0 || setuid(user->uid) != 0 ||
      setenv("HOME", user->home, 1) != 0 || setenv("USER", user->name, 1) != 0 ||
      setenv("LOGNAME", user->name, 1) != 0)
    return failure_text("become the user", user->name);
  return NULL;
}
