// SPDX-License-Identifier: MIT
#ifndef HUGEALIGN_SERVICE_LAYOUT_H
#define HUGEALIGN_SERVICE_LAYOUT_H

// Where anything enters a service, its companion fills a folder before each start, and the drop-in
// binds from that. The files of services that are enabled already have these names too.

// Only root may enter PRIVATE_FOLDER, so the service alone gets at what is bound from there.
#define PRIVATE_FOLDER "/private"              // a tmpfs with huge pages
#define COPIES PRIVATE_FOLDER "/copies"        // each is at the path of its original below this
#define SHARED_SOURCE PRIVATE_FOLDER "/shared" // another such tmpfs, for shared memory
#define SHARED_PLACE "/shared"                 // where the service sees that
#define PRELOAD_LIST "/ld.so.preload"

// glibc's loader preloads what this file lists, whatever has become of the environment.
#define SYSTEM_PRELOAD_LIST "/etc/ld.so.preload"

#endif
