// SPDX-License-Identifier: MIT
#ifndef HUGEALIGN_ELF_IDENTIFY_H
#define HUGEALIGN_ELF_IDENTIFY_H

// What kind of file something is, by its first bytes.

#include <gelf.h>

enum file_kind {
  KIND_LINKED,
  KIND_BROKEN, // unreadable, damaged, or past a limit
  KIND_NOT_ELF,
  KIND_STATIC_LIBRARY,
  KIND_LIBTOOL,  // a .la file
  KIND_UNLINKED, // a .o file, a core dump, or ELF of another type
  KIND_DEBUG,
  KIND_NO_CODE,
};

struct problem {
  enum file_kind kind;
  const char *message; // null for KIND_LINKED
};

#define NO_PROBLEM ((struct problem){KIND_LINKED, NULL})

// Says what the file at FD is, if it is no linked ELF file. Else fills EHDR.
struct problem identify(int fd, GElf_Ehdr *ehdr);

#endif
