// SPDX-License-Identifier: MIT
#ifndef HUGEALIGN_BASE_SCOPE_H
#define HUGEALIGN_BASE_SCOPE_H

// Who frees the strings that format() and its kin return: the innermost scope that is open when
// they are made. So calls nest freely, and a loop over many files or processes stays small:
//
//   struct scope scope = open_scope();
//   puts(format("%s: %s", printable(path), size_text(size)));
//   close_scope(scope);
//
// What is made outside any scope lasts until the program ends.

#include <stddef.h>

struct scope {
  size_t older_allocations;
};

struct scope open_scope(void);
void close_scope(struct scope scope);

// Hands ALLOCATION, from malloc, to the innermost scope. Exits if it is null.
void *scoped(void *allocation);

#endif
