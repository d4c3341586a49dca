// SPDX-License-Identifier: 0BSD
#ifndef HUGEALIGN_DATA_REBIND_H
#define HUGEALIGN_DATA_REBIND_H

#include "symbols.h"

struct rebinding {
  const char *name;
  void *from, *to;
};

// Makes the objects that are loaded call TO in place of FROM.
INTERNAL void rebind(const struct rebinding *rebindings, size_t count);

// The same for one object, from a callback of dl_iterate_phdr.
INTERNAL void rebind_in(struct dl_phdr_info *object, const struct rebinding *rebindings,
                        size_t count);

#endif
