// SPDX-License-Identifier: MIT
//
// What the user database says of the user that a command is to run as.

#include "identity.h"
#include "lib/base/text.h"
#include "lib/cli/program.h"
#include "runtime/plan/words.h"
#include <cap-ng.h>
#include <grp.h>
#include <pwd.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <unistd.h>

static struct identity identity_of(const struct passwd *entry) {
  struct identity user = {
      copy_text(entry->pw_name), copy_text(entry->pw_dir), entry->pw_uid, entry->pw_gid, NULL, 0};
  getgrouplist(user.name, user.gid, &(gid_t){0}, &user.group_count);
  user.groups = scoped(calloc(user.group_count + 1, sizeof *user.groups));
  getgrouplist(user.name, user.gid, user.groups, &user.group_count);
  return user;
}

struct identity find_user(const char *typed) {
  uint64_t number;
  const char *rest = parse_digits(typed, 10, &number);
  const struct passwd *entry = getpwnam(typed);
  if (!entry && rest && !*rest && number < UINT32_MAX)
    entry = getpwuid((uid_t)number);
  if (!entry)
    die("--user: there is no user '%s'", typed);
  return identity_of(entry);
}

struct identity user_argument(const char *typed) {
  struct identity user = find_user(typed);
  if (geteuid() != 0 && user.uid != geteuid())
    die("--user: only root can become %s", user.name);
  return geteuid() == 0 ? user : (struct identity){0};
}

static bool is_member(const struct identity *user, gid_t group) {
  for (int i = 0; i < user->group_count; i++)
    if (user->groups[i] == group)
      return true;
  return group == user->gid;
}

// Root's own groups are meant to go.
static const char *lost_groups(const struct identity *user, const struct identity *root) {
  int count = getgroups(0, NULL);
  gid_t *groups = scoped(calloc(count + 1, sizeof *groups));
  count = getgroups(count, groups);
  groups[count++] = getegid();
  const char *names = "";
  for (int i = 0; i < count; i++) {
    if (is_member(user, groups[i]) || is_member(root, groups[i]) ||
        (i < count - 1 && groups[i] == getegid()))
      continue;
    const struct group *entry = getgrgid(groups[i]);
    names = joined(names, ", ", entry ? entry->gr_name : format("%u", groups[i]));
  }
  return *names ? format("the groups %s", names) : "";
}

static const char *lost_capabilities(void) {
  const char *names = "";
  for (unsigned capability = 0; capability <= CAP_LAST_CAP; capability++)
    if (prctl(PR_CAP_AMBIENT, PR_CAP_AMBIENT_IS_SET, capability, 0, 0) == 1)
      names = joined(names, ", ", capng_capability_to_name(capability));
  return *names ? format("the ambient capabilities %s", names) : "";
}

const char *what_is_lost(const struct identity *user) {
  const struct passwd *entry = getpwuid(0);
  struct identity root = entry ? identity_of(entry) : (struct identity){.home = "/root"};
  const char *home = getenv("HOME"), *lost = lost_groups(user, &root);
  if (user->uid != 0)
    lost = joined(lost, "; ", lost_capabilities());
  if (home && strcmp(home, root.home) != 0 && strcmp(home, user->home) != 0)
    lost = joined(lost, "; ", format("HOME=%s", home));
  return *lost ? lost : NULL;
}
