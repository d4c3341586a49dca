// SPDX-License-Identifier: MIT
#ifndef HUGEALIGN_CHECK_ORDER_H
#define HUGEALIGN_CHECK_ORDER_H

// Whether the functions of a list that hugealign-order wrote are in a file, and lie together.

#include "lib/cli/order_list.h"
#include "lib/elf/file.h"

struct order_list {
  const char *path;
  struct order_entries entries;
  size_t count; // of the entries
};

// Exits with a message if it cannot be read, or is empty.
struct order_list read_order_list(const char *path);

// Some of a list's entries.
struct tally {
  size_t names, bare_names;
  uint64_t share;
};

struct order_facts {
  bool has_symbols, has_hot_range, is_rust;
  struct tally listed, gone;
  struct tally outside;               // still there, but not in the hot range
  size_t renamed_by_compiler;         // bare names that are gone only for a new hash or suffix
  uint64_t listed_bytes, other_bytes; // of functions in the shortest stretch with nearly all listed
};

struct order_facts examine_order(const struct elf_file *file, const struct order_list *list);

// The messages of the rules order and stale-order, or null where the rule holds.
const char *disorder_text(const struct order_facts *facts);
const char *staleness_text(const struct order_facts *facts);

// What to do about each. LINKER may be null.
const char *fix_for_disorder(const struct order_facts *facts, const struct order_list *list,
                             const char *linker);
const char *fix_for_staleness(const struct order_facts *facts);

// "2 of the 40 listed functions are gone, with about 62% of the samples", and how much of the rest
// is outside the hot range. Empty if there is no list, or no symbol.
const char *decay_text(const struct order_facts *facts);

#endif
