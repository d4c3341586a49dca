// SPDX-License-Identifier: MIT
#ifndef HUGEALIGN_LIBTOOL_H
#define HUGEALIGN_LIBTOOL_H

// The shared library that the .la file at PATH stands for, or else its static one, or null.
const char *library_described_by(const char *path);

#endif
