// SPDX-License-Identifier: MIT
#ifndef HUGEALIGN_REWRITE_ROOM_H
#define HUGEALIGN_REWRITE_ROOM_H

#include "draft.h"

// Chromium's. It is found through its PT_NOTE, and holds the distance to a variable.
#define CRASHPAD_SECTION ".note.crashpad.info"

// No table or note asks for more.
#define OBSTACLE_ALIGN 8

// The dynamic entries that point to a table that can move.
extern const int64_t table_tags[7];

enum obstacle_kind {
  OBSTACLE_INTERP,
  OBSTACLE_NOTES,
  OBSTACLE_TABLE,   // too large to sit in the stub's executable segment
  OBSTACLE_DYNAMIC, // only patchelf puts it here
  OBSTACLE_STAYS,   // holds the build id, and only slides up behind the grown table
};

// A section, or the sections of a PT_NOTE, in the way of the program header table.
struct obstacle {
  struct range addresses;
  uint64_t offset;
  enum obstacle_kind kind;
};

struct room {
  struct obstacle obstacles[8];
  size_t count;
  size_t new_headers;
  const GElf_Phdr *spare; // a header of the input that can go, or null
  bool moves_table;
};

bool has_obstacle(const struct room *room, enum obstacle_kind kind);

// Finds the obstacles that must go, and claims their place. Those that stay are already moved.
const char *make_room(struct draft *draft, struct room *room);

// Moves OBSTACLE to ADDRESS, whose offset will be OFFSET, along with all that refers to it.
// No segment may have been added yet.
const char *move_obstacle(struct draft *draft, const struct obstacle *obstacle, uint64_t address,
                          uint64_t offset);

#endif
