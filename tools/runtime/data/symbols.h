// SPDX-License-Identifier: 0BSD
#ifndef HUGEALIGN_DATA_SYMBOLS_H
#define HUGEALIGN_DATA_SYMBOLS_H

#include "process.h"

#include <link.h>

// The loader's list. It is read without a lock, and so only as the program starts.
INTERNAL const struct link_map *first_object(void);
INTERNAL const struct link_map *object_with_our_code(void);

INTERNAL uint64_t dynamic_value(const struct link_map *object, int64_t tag);
INTERNAL const void *dynamic_table(const struct link_map *object, int64_t tag);

struct definition {
  const struct link_map *object; // null if there is none
  void *address;
};

// The first definition of the function NAME in FROM or an object behind it.
INTERNAL struct definition find_definition(const struct link_map *from, const char *name);

INTERNAL bool is_same_name(const char *a, const char *b);

#endif
