// SPDX-License-Identifier: MIT
//
// To look up a user, a static glibc loads the modules that nsswitch.conf names. In an image those
// belong to another glibc, and may crash ours. So only /etc/passwd and /etc/group are read.

#include <features.h>

#ifdef __GLIBC__
#include <nss.h>

__attribute__((constructor)) static void use_local_users(void) {
  __nss_configure_lookup("passwd", "files");
  __nss_configure_lookup("group", "files");
  __nss_configure_lookup("initgroups", "files");
}
#endif
