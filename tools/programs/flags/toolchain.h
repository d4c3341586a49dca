// SPDX-License-Identifier: MIT
#ifndef HUGEALIGN_FLAGS_TOOLCHAIN_H
#define HUGEALIGN_FLAGS_TOOLCHAIN_H

// Questions to a compiler command, a null-terminated array. Both exit if it cannot be run.

// Why hugealign's archive does not suit the command's target, or null if it does.
const char *target_mismatch(char *const *command);

// What its linker prints for --version.
const char *linker_version(char *const *command);

#endif
