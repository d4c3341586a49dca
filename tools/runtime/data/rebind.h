// SPDX-License-Identifier: 0BSD
#ifndef HUGEALIGN_DATA_REBIND_H
#define HUGEALIGN_DATA_REBIND_H

#include "process.h"

struct rebinding {
  const char *name;
  void *from, *to;
};

// Makes the objects that are loaded call TO in place of FROM.
INTERNAL void rebind(const struct rebinding *rebindings, size_t count);

#endif
