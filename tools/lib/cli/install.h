// SPDX-License-Identifier: MIT
#ifndef HUGEALIGN_CLI_INSTALL_H
#define HUGEALIGN_CLI_INSTALL_H

// The directory of the running program, or null without /proc.
const char *own_directory(void);

// The absolute path of a file that comes with the running program, or null. It is beside the
// program in the folder for containers, at IN_BUILD from the top of a build tree, and at
// FROM_BINDIR from an installed program.
const char *look_for_own_file(const char *in_build, const char *from_bindir);

// The same, but exits if there is none.
const char *find_own_file(const char *in_build, const char *from_bindir);

#endif
