// SPDX-License-Identifier: MIT

#include "identity.h"
#include "lib/base/text.h"
#include <cap-ng.h>
#include <grp.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <unistd.h>

// To mount, and to give a copy the owner of its original.
static const unsigned for_mounting[] = {CAP_SYS_ADMIN, CAP_CHOWN};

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
  if (setgroups(user->group_count, user->groups) != 0 || !change_ids(user, reserved_count) ||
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
