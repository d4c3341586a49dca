// SPDX-License-Identifier: MIT
#ifndef HUGEALIGN_SERVICE_LAYOUT_H
#define HUGEALIGN_SERVICE_LAYOUT_H

// A service's companion is the unit that prepares a folder before each start of the service. The
// service's drop-in binds from that folder. Both sides take these names from here.

#define COMPANION_PREFIX "hugealign-for-"

// The folder is this, followed by the name of the service.
#define FOLDER_PREFIX "/run/" COMPANION_PREFIX

// Within the folder. Only root may enter PRIVATE_FOLDER, so the service alone gets at what is bound
// from there.
#define PRIVATE_FOLDER "/private"              // a tmpfs with huge pages
#define COPIES PRIVATE_FOLDER "/copies"        // each is at the path of its original below this
#define SHARED_SOURCE PRIVATE_FOLDER "/shared" // another such tmpfs, for shared memory
#define SHARED_PLACE "/shared"                 // where the service sees that
#define PRELOAD_LIST "/ld.so.preload"

// What the kernel appends to the name of a mapped file once that is deleted.
#define DELETED " (deleted)"

// glibc's loader preloads what this file lists, whatever has become of the environment.
#define SYSTEM_PRELOAD_LIST "/etc/ld.so.preload"

#endif
