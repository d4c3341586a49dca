// SPDX-License-Identifier: MIT
#ifndef HUGEALIGN_ELF_IDENTIFY_H
#define HUGEALIGN_ELF_IDENTIFY_H

#include "file.h"

// Says what FILE is, if its first bytes show that it is no linked ELF file. Else fills its ehdr.
struct problem identify(struct elf_file *file);

#endif
