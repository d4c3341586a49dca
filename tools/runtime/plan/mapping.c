// SPDX-License-Identifier: 0BSD
//
// The lines of maps and smaps. The stub and hugealign-status must agree on what they mean.
//
//   55d0c8a00000-55d0c9000000 r-xp 00200000 fe:00 1311  /srv/server
//   FilePmdMapped:      6144 kB

#include "mapping.h"

// Steps over a number and the one character behind it. A null TEXT passes through.
OUT_OF_LINE static const char *take_number(const char *text, unsigned base, uint64_t *value) {
  text = text ? parse_digits(text, base, value) : NULL;
  return text && *text ? text + 1 : text;
}

// The same for a word such as "r-xp".
static const char *take_access(const char *text, unsigned *access) {
  if (!text || !text[0] || !text[1] || !text[2] || !text[3] || !text[4])
    return NULL;
  *access = (text[0] == 'r' ? PF_R : 0) | (text[1] == 'w' ? PF_W : 0) |
            (text[2] == 'x' ? PF_X : 0) | (text[3] == 's' ? ACCESS_SHARED : 0);
  return text + 5;
}

static const char *skip_spaces(const char *text) {
  while (*text == ' ')
    text++;
  return text;
}

static enum backing backing_of(const struct mapping *m) {
  if (after_prefix(m->path, "/anon_hugepage "))
    return BACKING_HUGETLB;
  if (after_prefix(m->path, "/memfd:" COPY_NAME_PREFIX))
    return BACKING_OUR_MEMFD;
  return m->inode ? BACKING_FILE : BACKING_ANONYMOUS;
}

bool parse_mapping(const char *line, struct mapping *m) {
  uint64_t major = 0, minor = 0;
  *m = (struct mapping){0};
  line = take_number(line, 16, &m->range.start);
  line = take_number(line, 16, &m->range.end);
  line = take_access(line, &m->access);
  line = take_number(line, 16, &m->offset);
  line = take_number(line, 16, &major);
  line = take_number(line, 16, &minor);
  line = take_number(line, 10, &m->inode);
  if (!line)
    return false;
  m->device = major << 32 | minor;
  m->path = skip_spaces(line);
  m->backing = backing_of(m);
  return m->range.start < m->range.end;
}

uint64_t bytes_under(const char *line, const char *key) {
  uint64_t kib;
  const char *value = after_prefix(line, key);
  return value && parse_digits(skip_spaces(value), 10, &kib) ? kib << 10 : 0;
}

void parse_mapping_detail(const char *line, struct mapping *m) {
  m->modified += bytes_under(line, "anonymous:") + bytes_under(line, "swap:");
  m->huge += bytes_under(line, "filepmdmapped:") + bytes_under(line, "shmempmdmapped:") +
             bytes_under(line, "anonhugepages:") + bytes_under(line, "shared_hugetlb:") +
             bytes_under(line, "private_hugetlb:");
}

enum method method_credited_for(enum backing backing) {
  if (backing == BACKING_FILE)
    return METHOD_FILE;
  return backing == BACKING_HUGETLB ? METHOD_HUGETLB : METHOD_COPY;
}
