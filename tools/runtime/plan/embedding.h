// SPDX-License-Identifier: 0BSD
#ifndef HUGEALIGN_EMBEDDING_H
#define HUGEALIGN_EMBEDDING_H

// What each architecture's entry.S leaves for struct embedding.
#define EMBEDDING_SIZE 64

#ifndef __ASSEMBLER__

#include "basics.h"

// The first bytes of the embedded stub. hugealign-patch reads the entry points, which are offsets
// from here, and fills in the rest with addresses as the patched file's headers give them.
struct embedding {
  uint32_t program_entry, library_entry;
  uint64_t own_address;
  uint64_t options_address;
  uint64_t header_address;
  uint64_t next_address;   // the original entry point or DT_INIT; 0 if there was none
  uint64_t table_distance; // from here to program headers that do not follow the ELF header, or 0
  struct range hot;        // empty unless the file was linked in order
};

_Static_assert(sizeof(struct embedding) == EMBEDDING_SIZE &&
                   offsetof(struct embedding, program_entry) == 0 &&
                   offsetof(struct embedding, library_entry) == 4,
               "entry.S writes the same head");

#endif
#endif
