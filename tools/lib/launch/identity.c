// SPDX-License-Identifier: MIT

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

// To mount, and to give a copy the owner of its original.
static const unsigned for_mounting[] = {CAP_SYS_ADMIN, CAP_CHOWN};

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

struct identity user_argument(const char *typed) {
  struct identity user = find_user(typed);
  if (geteuid() != 0 && user.uid != geteuid())
    die("--user: only root can become %s", user.name);
  return geteuid() == 0 ? user : (struct identity){0};
}

static bool is_member(const char *name, gid_t primary, gid_t group) {
  int count = 0;
  getgrouplist(name, primary, &primary, &count);
  gid_t *groups = scoped(calloc(count + 1, sizeof *groups));
  getgrouplist(name, primary, groups, &count);
  while (count && groups[count - 1] != group)
    count--;
  return count;
}

// Root's own groups are meant to go.
static const char *lost_groups(const struct identity *user, const struct identity *root) {
  int count = getgroups(0, NULL);
  gid_t *groups = scoped(calloc(count + 1, sizeof *groups));
  count = getgroups(count, groups);
  groups[count++] = getegid();
  const char *names = "";
  for (int i = 0; i < count; i++) {
    if (groups[i] == root->gid || is_member(user->name, user->gid, groups[i]) ||
        is_member(root->name, root->gid, groups[i]) || (i < count - 1 && groups[i] == getegid()))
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
  struct identity root = {entry ? copy_text(entry->pw_name) : "root",
                          entry ? copy_text(entry->pw_dir) : "/root", 0, 0};
  const char *home = getenv("HOME"), *lost = lost_groups(user, &root);
  if (user->uid != 0)
    lost = joined(lost, "; ", lost_capabilities());
  if (home && strcmp(home, root.home) != 0 && strcmp(home, user->home) != 0)
    lost = joined(lost, "; ", format("HOME=%s", home));
  return *lost ? lost : NULL;
}

static bool change_ids(const struct identity *user, size_t reserved_count) {
  if (user->uid == 0)
    return setgid(user->gid) == 0 && setuid(0) == 0;
  bool has[COUNT_OF(for_mounting)];
  if (capng_get_caps_process() != 0)
    return false;
  for (size_t i = 0; i < reserved_count; i++)
    has[i] = capng_have_capability(CAPNG_PERMITTED, for_mounting[i]);
  capng_clear(CAPNG_SELECT_CAPS | CAPNG_SELECT_AMBIENT);
  for (size_t i = 0; i < reserved_count; i++)
    if (has[i])
      capng_update(CAPNG_ADD, CAPNG_PERMITTED, for_mounting[i]);
  // Not dumpable, whatever fs.suid_dumpable says: the user's other processes must not reach in.
  return capng_change_id((int)user->uid, (int)user->gid, CAPNG_NO_FLAG) == 0 &&
         prctl(PR_SET_DUMPABLE, 0, 0, 0, 0) == 0;
}

static const char *change_user(const struct identity *user, size_t reserved_count) {
  if (!user->name)
    return NULL;
  if (initgroups(user->name, user->gid) != 0 || !change_ids(user, reserved_count) ||
      setenv("HOME", user->home, 1) != 0 || setenv("USER", user->name, 1) != 0 ||
      setenv("LOGNAME", user->name, 1) != 0)
    return failure_text("become the user", user->name);
  return NULL;
}

const char *become(const struct identity *user) {
  return change_user(user, 0);
}

const char *become_but_keep_mounting(const struct identity *user) {
  return change_user(user, COUNT_OF(for_mounting));
}

const char *raise_capabilities(void) {
  bool is_known = capng_get_caps_process() == 0;
  for (size_t i = 0; i < COUNT_OF(for_mounting); i++)
    if (capng_have_capability(CAPNG_PERMITTED, for_mounting[i]))
      capng_update(CAPNG_ADD, CAPNG_EFFECTIVE, for_mounting[i]);
  return is_known && capng_apply(CAPNG_SELECT_CAPS) == 0 ? NULL
                                                         : failure_text("raise", "capabilities");
}

const char *drop_capabilities(void) {
  capng_clear(CAPNG_SELECT_CAPS);
  return capng_apply(CAPNG_SELECT_CAPS) == 0 ? NULL : failure_text("drop", "capabilities");
}
