// SPDX-License-Identifier: 0BSD
#ifndef HUGEALIGN_DATA_USE_H
#define HUGEALIGN_DATA_USE_H

// Memory other than code, as smaps shows it. The log and hugealign-status must agree on it.

#include "mapping.h"

struct data_use {
  uint64_t resident, huge;
};

struct data_uses {
  struct data_use heap;   // private, writable, and in no file
  struct data_use shared; // shared and writable
};

// As parse_mapping_detail(), with what the stub has no use for.
static inline void parse_resident(const char *line, struct mapping *m) {
  m->resident += bytes_under(line, "rss:");
}

static inline void count_data(struct data_uses *uses, const struct mapping *m) {
  bool is_shared = m->access & ACCESS_SHARED;
  if (!(m->access & PF_W) ||
      (!is_shared && (m->backing == BACKING_FILE || is_word(m->path, "[stack]"))))
    return;
  struct data_use *use = is_shared ? &uses->shared : &uses->heap;
  use->resident += max_u64(m->resident, m->huge); // Rss leaves hugetlb out
  use->huge += m->huge;
}

#endif
