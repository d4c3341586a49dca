// SPDX-License-Identifier: 0BSD
//
// The lines of maps and smaps. The stub and hugealign-status must agree on what they mean.

#include "mapping.h"

#include "words.h"

// Steps over a number and the one character behind it. A null TEXT passes through.
static const char *take_number(const char *text, unsigned base, uint64_t *value) {
  text = text ? parse_digits(text, base, value) : NULL;
  return text && *text ? text + 1 : text;
}

static const char *skip_spaces(const char *text) {
  while (*text == ' ')
    text++;
  return text;
}

bool parse_mapping(const char *line, struct mapping *m) {
  *m = (struct mapping){0};
  line = take_number(take_number(line, 16, &m->range.start), 16, &m->range.end);
  for (int i = 0; i < 5; i++, line++) {
    if (!line || !*line)
      return false;
    if (*line == "rwxs"[i])
      m->access |= i < 3 ? PF_R >> i : ACCESS_SHARED;
  }
  uint64_t major = 0;
  line = take_number(take_number(line, 16, &m->offset), 16, &major);
  line = take_number(take_number(line, 16, &m->device), 10, &m->inode);
  m->device |= major << 32;
  if (!line)
    return false;
  m->path = skip_spaces(line);
  if (after_prefix(m->path, "/anon_hugepage "))
    m->method = METHOD_HUGETLB;
  else if (!m->inode || after_prefix(m->path, "/memfd:" COPY_NAME_PREFIX))
    m->method = METHOD_COPY;
  return m->range.start < m->range.end;
}

void parse_mapping_detail(const char *line, struct mapping *m) {
  // How the keys start. The first two count modified pages, the others huge ones.
  static const char keys[][10] = {"anonymous", "swap:",    "filepmd",  "shmempmd",
                                  "anonhuge",  "shared_h", "private_h"};
  for (unsigned i = 0; i < COUNT_OF(keys); i++) {
    uint64_t kib = 0;
    const char *rest = after_prefix(line, keys[i]);
    while (rest && *rest && !parse_digits(rest, 10, &kib))
      rest++;
    *(i < 2 ? &m->modified : &m->huge) += kib << 10;
  }
}
