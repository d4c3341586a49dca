// SPDX-License-Identifier: MIT
#ifndef HUGEALIGN_CLI_INSTALL_H
#define HUGEALIGN_CLI_INSTALL_H

// The absolute path of a file that comes with the running program: at IN_BUILD from the top of its
// build tree, or at IN_LIBDIR from the library directory of its prefix. Exits if it is in neither.
const char *find_own_file(const char *in_build, const char *in_libdir);

#endif
