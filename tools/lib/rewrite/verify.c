// SPDX-License-Identifier: MIT
//
// Reads the output back as a loader would find it, by its own headers, and compares it with the
// input. From the draft it takes only the list of bytes that are meant to differ.

#include "draft.h"
#include "lib/base/text.h"

#include <string.h>
#include <unistd.h>

struct pair {
  const struct draft *draft;
  const struct elf_file *before, *after;
};

static bool may_differ(const struct draft *draft, uint64_t offset, bool in_segment) {
  for (size_t i = 0; i < draft->edit_count; i++)
    if (range_has(range_at(draft->edits[i].from, draft->edits[i].size), offset))
      return true;
  return in_segment && (offset < sizeof(Elf64_Ehdr) || range_has(draft->header_area, offset));
}

static bool same_bytes(const struct pair *pair, uint64_t from, uint64_t to, uint64_t size,
                       bool in_segment) {
  static char old[128 << 10], moved[sizeof old];
  for (uint64_t done = 0; done < size; done += sizeof old) {
    ssize_t count = (ssize_t)min_u64(size - done, sizeof old);
    if (pread(pair->before->fd, old, count, (off_t)(from + done)) != count ||
        pread(pair->after->fd, moved, count, (off_t)(to + done)) != count)
      return false;
    if (memcmp(old, moved, count) == 0)
      continue;
    for (ssize_t i = 0; i < count; i++)
      if (old[i] != moved[i] && !may_differ(pair->draft, from + done + i, in_segment))
        return false;
  }
  return true;
}

static bool keeps_segment(const struct pair *pair, const GElf_Phdr *old) {
  for (size_t i = 0; i < pair->after->phdr_count; i++) {
    const GElf_Phdr *moved = &pair->after->phdrs[i];
    if (is_load(moved) && moved->p_vaddr == old->p_vaddr)
      return moved->p_flags == old->p_flags && moved->p_filesz >= old->p_filesz &&
             moved->p_memsz - moved->p_filesz == old->p_memsz - old->p_filesz &&
             same_bytes(pair, old->p_offset, moved->p_offset, old->p_filesz, true);
  }
  return false;
}

static bool keeps_section(const struct pair *pair, const GElf_Shdr *old, const GElf_Shdr *moved) {
  if (!has_bytes(old))
    return true;
  bool loaded = is_loaded_section(pair->before, old);
  if (moved->sh_size < old->sh_size ||
      (loaded && maps_offset(pair->before, old->sh_addr, old->sh_offset) &&
       !maps_offset(pair->after, moved->sh_addr, moved->sh_offset)))
    return false;
  // A section that stayed at its address was compared with its segment, if it is clear of the
  // table.
  bool compared = loaded && moved->sh_addr == old->sh_addr &&
                  !overlap(range_at(old->sh_offset, old->sh_size), pair->draft->header_area);
  return compared || same_bytes(pair, old->sh_offset, moved->sh_offset, old->sh_size, false);
}

static const char *find_difference(const struct pair *pair, const char *options) {
  const struct elf_file *before = pair->before, *after = pair->after;
  for (size_t i = 0; i < before->phdr_count; i++)
    if (is_load(&before->phdrs[i]) && !keeps_segment(pair, &before->phdrs[i]))
      return format("segment %zu differs", i);
  for (size_t i = 0; i < before->shdr_count; i++)
    if (i >= after->shdr_count || !keeps_section(pair, &before->shdrs[i], &after->shdrs[i]))
      return format("section %zu differs", i);
  for (size_t i = 0; i < after->phdr_count; i++) {
    const GElf_Phdr *p = &after->phdrs[i];
    if ((p->p_type == PT_LOAD && p->p_align > 1 && (p->p_vaddr - p->p_offset) % p->p_align) ||
        (is_read_by_loader(p) && !maps_offset(after, p->p_vaddr, p->p_offset)))
      return format("segment %zu is misplaced", i);
  }
  if (after->ehdr.e_entry != before->ehdr.e_entry && !is_in_code(after, after->ehdr.e_entry))
    return "the entry point is not in code";
  if (find_stub(after).shift)
    return "the stub has the wrong addresses";
  const char *found = find_stub(after).options;
  return !options || (found && strcmp(found, options) == 0) ? NULL : "the stub's note is not found";
}

const char *verify_output(const struct draft *draft, int fd, const char *options) {
  struct elf_file output;
  const char *difference = read_elf(dup(fd), &output).message;
  if (!difference)
    difference = find_difference(&(struct pair){draft, draft->input, &output}, options);
  close_elf(&output);
  return difference
             ? format("the output failed its verification (%s), and was discarded", difference)
             : NULL;
}
