// SPDX-License-Identifier: MIT
#ifndef HUGEALIGN_CHECK_ORDER_H
#define HUGEALIGN_CHECK_ORDER_H

// Whether the functions of a list that hugealign-order wrote lie together in a file.

#include "lib/elf/file.h"

struct order_list {
  const char **names; // sorted, each once
  size_t count;
};

// Exits with a message if it cannot be read, or is empty. linker-scripts/order.sh reads it alike.
struct order_list read_order_list(const char *path);

struct order_facts {
  bool has_symbols;
  size_t names_found;
  uint64_t listed_bytes, other_bytes; // of functions in the shortest stretch with nearly all listed
};

struct order_facts examine_order(const struct elf_file *file, const struct order_list *list);

#endif
