// SPDX-License-Identifier: MIT
#ifndef HUGEALIGN_CLI_INSTALL_H
#define HUGEALIGN_CLI_INSTALL_H

// The absolute path of a file that comes with the running program: at IN_BUILD from the top of its
// build tree, or at FROM_BINDIR from its own directory. Exits if it is in neither.
const char *find_own_file(const char *in_build, const char *from_bindir);

#endif
