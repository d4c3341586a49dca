// SPDX-License-Identifier: MIT

#include "order.h"
#include "lib/base/scope.h"
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static uint64_t knob(const char *name) { return getenv(name) ? strtoull(getenv(name), NULL, 0) : 0; }

void complete_profile(struct profile *profile) {
  const struct functions *f = &profile->functions;
  bool *seen = scoped(malloc(f->count + 1));
  memcpy(seen, profile->is_hot, f->count);
  for (size_t i = 0, last = f->count; i < f->count; i++) {
    if (!seen[i]) continue;
    if (last < i && f->list[i].range.start - f->list[last].range.end <= knob("GAP"))
      for (size_t j = end_of_aliases(f, last); j < i; j = end_of_aliases(f, j)) profile->is_hot[j] = true;
    last = i;
    if (!knob("CALLEE")) continue;
    uint64_t start = f->list[i].range.start, size = range_size(f->list[i].range);
    const GElf_Phdr *p = load_at(&profile->file, start);
    unsigned char *code = malloc(size);
    if (pread(profile->file.fd, code, size, start - p->p_vaddr + p->p_offset) < 0) abort();
    for (uint64_t at = 0; at + 5 <= size; at++) {
      int32_t d; memcpy(&d, code + at + 1, 4);
      if (code[at] != 0xe8 && code[at] != 0xe9) continue;
      size_t j = function_at(f, start + at + 5 + d);
      if (j < f->count && f->list[j].range.start == start + at + 5 + d && range_size(f->list[j].range) <= knob("CALLEE")) profile->is_hot[j] = true;
    }
    free(code);
  }
}
