// SPDX-License-Identifier: MIT
#ifndef HUGEALIGN_CLI_ORDER_LIST_H
#define HUGEALIGN_CLI_ORDER_LIST_H

// The list of hot functions, whose format hugealign-order(1) gives. linker-scripts/order.sh reads
// it alike.

#include "runtime/plan/basics.h"

// Any line may say which version the list has.
#define ORDER_LIST_HEADING "# hugealign-order list, version "
#define ORDER_LIST_VERSION 2

// Shares are counted in the smallest one that a list can state.
#define SHARE_OF_ONE_PERCENT UINT64_C(1000)

struct order_entry {
  const char *name;
  bool is_bare; // as in version 1: the very name of a symbol, with no share
  uint64_t share, place;
  bool takes_any_suffix; // the word "suffixed"
};

struct order_entries {
  struct order_entry *list; // sorted, each once
  size_t count;
};

// Returns null, or what is wrong with the file. ENTRIES belong to the innermost scope.
const char *read_order_entries(const char *path, struct order_entries *entries);

// Null if there is none.
const struct order_entry *find_order_entry(const struct order_entries *entries, const char *name,
                                           bool is_bare);

#endif
