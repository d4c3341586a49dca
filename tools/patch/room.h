// SPDX-License-Identifier: MIT
#ifndef HUGEALIGN_PATCH_ROOM_H
#define HUGEALIGN_PATCH_ROOM_H

#include "draft.h"

// No table or note asks for more.
#define TENANT_ALIGN 8

// The dynamic entries that point to a table that can move.
extern const int64_t table_tags[7];

enum tenant_kind {
  TENANT_INTERP,
  TENANT_NOTES,
  TENANT_TABLE,   // too large to sit in the stub's executable segment
  TENANT_DYNAMIC, // only patchelf puts it here
  TENANT_STAYS,   // holds the build id, and only slides up behind the grown table
};

// A section, or the sections of a PT_NOTE, in the way of the program header table.
struct tenant {
  struct range addresses;
  uint64_t offset;
  enum tenant_kind kind;
};

struct room {
  struct tenant tenants[8];
  size_t count;
  size_t new_headers;
};

bool has_tenant(const struct room *room, enum tenant_kind kind);

// Finds the tenants that must go, and claims their place. Those that stay are already moved.
const char *make_room(struct draft *draft, struct room *room);

// Moves TENANT to ADDRESS, whose offset will be OFFSET, along with all that refers to it.
// No segment may have been added yet.
const char *move_tenant(struct draft *draft, const struct tenant *tenant, uint64_t address,
                        uint64_t offset);

#endif
