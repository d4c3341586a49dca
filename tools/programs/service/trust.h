// SPDX-License-Identifier: MIT
#ifndef HUGEALIGN_SERVICE_TRUST_H
#define HUGEALIGN_SERVICE_TRUST_H

// Root reads and binds a file only if nobody else can change what its path leads to. So there is no
// moment between the check and the use that the service's user could exploit.

// Null if PATH, which is absolute, leads to a regular file through no link, and only root can write
// to that file and to each folder on the way. Else what is wrong.
const char *reason_to_distrust(const char *path);

#endif
