// SPDX-License-Identifier: MIT
//
// Giving every part of the draft its offset. A file can be mapped huge only where offset and
// address agree modulo the page size. lld starts code at address 0x5f0c0 and offset 0x5e0c0, so
// there the code moves up by 4 KiB, and all that follows moves to make room. No address changes.

#include "draft.h"
#include "lib/base/text.h"
#include "lib/elf/predict.h"

#include <string.h>
#include <unistd.h>

// A segment can cost up to two pages of padding, and real files have at most five segments.
#define MAX_GROWTH_PAGES 32

// Real sections outside segments align to 8 at most. A damaged one must not inflate the file.
#define MAX_SECTION_ALIGN 4096

#define MAX_HOLE_BEFORE_STUB (8 << 20)

// How far each PT_LOAD moves in the file, by index.
struct shifts {
  uint64_t of[MAX_PROGRAM_HEADERS];
  uint64_t end; // of the last segment
  bool any;
};

// Before Linux 5.18, and in gVisor and qemu-user, a program's headers are taken to be as far from
// their offset as its first segment is. The offset that keeps that true for P, or 0 if it has no
// say.
static uint64_t offset_for_headers(const struct draft *draft, const GElf_Phdr *p) {
  const GElf_Phdr *first = find_segment(draft->input, PT_LOAD);
  bool has_headers = fits_in(draft->ehdr.e_phoff - p->p_offset, 1, p->p_filesz);
  return has_headers && is_program(draft->input) ? p->p_vaddr - first->p_vaddr + first->p_offset
                                                 : 0;
}

static uint64_t place_segment(const struct draft *draft, const GElf_Phdr *p,
                              const GElf_Phdr *previous, uint64_t cursor) {
  uint64_t least_align =
      is_code(p) && p->p_offset < UNPLACED ? draft->page_size : ASSUMED_BASE_PAGE;
  uint64_t align = draft->load_align ? draft->load_align : max_u64(least_align, p->p_align);
  if (previous)
    cursor = max_u64(cursor, offset_for_headers(draft, p));
  if ((!previous && p->p_offset == 0) ||
      (p->p_offset >= cursor && p->p_offset < UNPLACED && (p->p_vaddr - p->p_offset) % align == 0))
    return p->p_offset;
  // Code that has its first window to itself in memory should have it in the file too.
  if (is_code(p) && p->p_offset < UNPLACED && previous &&
      previous->p_vaddr + previous->p_memsz <= align_down(p->p_vaddr, draft->page_size))
    cursor = align_up(cursor, draft->page_size);
  return cursor + (p->p_vaddr - cursor) % align;
}

// libunwind 1.8 takes the last executable segment for the code. It still finds its way if that is
// as far from its offset as the code is, which is worth a hole in the file, but not one of any
// size.
static uint64_t cursor_for_stub(const GElf_Phdr *stub, uint64_t code_distance, uint64_t cursor) {
  uint64_t wanted = stub->p_vaddr - code_distance;
  return wanted - cursor <= MAX_HOLE_BEFORE_STUB ? wanted : cursor;
}

static struct shifts shift_segments(struct draft *draft) {
  struct shifts shifts = {0};
  const GElf_Phdr *previous = NULL;
  uint64_t code_distance = 0;
  for (size_t i = 0; i < draft->ehdr.e_phnum; i++) {
    const GElf_Phdr *p = &draft->phdrs[i];
    if (p->p_type != PT_LOAD)
      continue;
    uint64_t cursor = previous ? shifts.end : draft->header_area.end;
    if (is_code(p) && p->p_offset >= UNPLACED)
      cursor = cursor_for_stub(p, code_distance, cursor);
    uint64_t offset = place_segment(draft, p, previous, cursor);
    code_distance = is_code(p) ? p->p_vaddr - offset : code_distance;
    shifts.of[i] = offset - p->p_offset;
    shifts.end = offset + p->p_filesz;
    shifts.any |= shifts.of[i] != 0;
    draft->code_moved |= shifts.of[i] && is_code(p) && p->p_offset < UNPLACED;
    previous = p;
  }
  return shifts;
}

// The index of the PT_LOAD that has the bytes at RANGE, or -1.
static int load_holding(const struct draft *draft, struct range range) {
  for (int i = 0; i < draft->ehdr.e_phnum; i++) {
    const GElf_Phdr *p = &draft->phdrs[i];
    if (p->p_type == PT_LOAD && range.start <= range.end &&
        range_covers(range_at(p->p_vaddr, p->p_filesz), range))
      return i;
  }
  return -1;
}

// Moves *OFFSET along with its segment. Fails if it has SIZE bytes that no segment maps at ADDRESS.
// What has no bytes, such as .bss, may have any offset. It follows a segment that the offset is in.
static bool follow(const struct draft *draft, const struct shifts *shifts, uint64_t address,
                   uint64_t size, uint64_t *offset) {
  int found = -1;
  for (int i = 0; i < draft->ehdr.e_phnum; i++) {
    const GElf_Phdr *p = &draft->phdrs[i];
    uint64_t at = *offset - p->p_offset;
    if (p->p_type != PT_LOAD || !fits_in(at, size, size ? p->p_filesz : p->p_memsz))
      continue;
    bool holds_address = range_has(range_at(p->p_vaddr, p->p_memsz), address);
    if (size ? at == address - p->p_vaddr : found < 0 || holds_address)
      found = i;
  }
  *offset += found < 0 ? 0 : shifts->of[found];
  return found >= 0 || size == 0;
}

static bool is_in_a_segment(const struct draft *draft, size_t section) {
  const struct elf_file *input = draft->input;
  return section >= input->shdr_count || is_loaded_section(input, &input->shdrs[section]);
}

static const char *follow_segments(struct draft *draft, const struct shifts *shifts) {
  for (size_t i = 0; i < draft->piece_count; i++) {
    struct piece *piece = &draft->pieces[i];
    int load = load_holding(draft, range_at(piece->to, piece->size));
    if (load < 0)
      return "its segments overlap";
    piece->to += draft->phdrs[load].p_offset + shifts->of[load] - draft->phdrs[load].p_vaddr;
  }
  for (size_t i = 0; i < draft->ehdr.e_shnum; i++) {
    GElf_Shdr *s = &draft->shdrs[i];
    if (is_in_a_segment(draft, i) &&
        !follow(draft, shifts, s->sh_addr, has_bytes(s) ? s->sh_size : 0, &s->sh_offset))
      return format("section %zu lies outside the loaded segments", i);
  }
  for (size_t i = 0; i < draft->ehdr.e_phnum; i++) {
    GElf_Phdr *p = &draft->phdrs[i];
    // RELRO may span several segments, and its offset means nothing to a loader.
    uint64_t size = p->p_type == PT_GNU_RELRO ? 0 : p->p_filesz;
    if (p->p_type != PT_LOAD && p->p_memsz + p->p_filesz &&
        !follow(draft, shifts, p->p_vaddr, size, &p->p_offset))
      return format("segment %zu lies outside the loaded segments", i);
  }
  for (size_t i = 0; i < draft->ehdr.e_phnum; i++) {
    GElf_Phdr *p = &draft->phdrs[i];
    if (p->p_type == PT_LOAD && fits_in(draft->ehdr.e_phoff - p->p_offset, 1, p->p_filesz)) {
      draft->ehdr.e_phoff += shifts->of[i];
      break;
    }
  }
  for (size_t i = 0; i < draft->ehdr.e_phnum; i++)
    draft->phdrs[i].p_offset += shifts->of[i];
  return NULL;
}

// Sections that are not loaded follow the segments, and the section header table comes last.
static void place_the_rest(struct draft *draft, uint64_t cursor) {
  for (size_t i = 1; i < draft->ehdr.e_shnum; i++) {
    GElf_Shdr *s = &draft->shdrs[i];
    if (is_in_a_segment(draft, i) || s->sh_type == SHT_NULL)
      continue;
    cursor = align_up(
        cursor, is_power_of_two(s->sh_addralign) ? min_u64(s->sh_addralign, MAX_SECTION_ALIGN) : 1);
    if (has_bytes(s))
      add_piece(draft, cursor, s->sh_offset, s->sh_size, NULL);
    s->sh_offset = cursor;
    if (i == draft->ehdr.e_shstrndx && draft->new_names) {
      add_piece(draft, cursor + s->sh_size, 0, draft->new_names_size, draft->new_names);
      s->sh_size += draft->new_names_size;
    }
    cursor += has_bytes(s) ? s->sh_size : 0;
  }
  if (draft->ehdr.e_shnum) {
    draft->ehdr.e_shoff = align_up(cursor, 8);
    cursor = draft->ehdr.e_shoff + draft->ehdr.e_shnum * sizeof(Elf64_Shdr);
  }
  draft->size = cursor;
}

// An installer or a bundled archive. It may hold offsets into the file, which we cannot adjust.
static const char *check_for_appended_data(const struct elf_file *input) {
  uint64_t end =
      input->shdr_count ? input->ehdr.e_shoff + input->shdr_count * sizeof(Elf64_Shdr) : 0;
  for (size_t i = 0; i < input->phdr_count; i++)
    end = max_u64(
        end, input->phdrs[i].p_filesz ? input->phdrs[i].p_offset + input->phdrs[i].p_filesz : 0);
  for (size_t i = 0; i < input->shdr_count; i++)
    end = max_u64(
        end, has_bytes(&input->shdrs[i]) ? input->shdrs[i].sh_offset + input->shdrs[i].sh_size : 0);

  static const char zeros[4096];
  char tail[sizeof zeros];
  uint64_t size = input->status.st_size - min_u64(end, input->status.st_size);
  if (size <= sizeof tail && pread(input->fd, tail, size, (off_t)end) == (ssize_t)size &&
      memcmp(tail, zeros, size) == 0)
    return NULL;
  return format("%s follow its ELF contents, and the program may look for them by offset. %s",
                size_text(size),
                input->shdr_count ? "Patch it before they are appended"
                                  : "Patch it before its section headers are removed");
}

static void set_alignments(struct draft *draft) {
  for (size_t i = 0; i < draft->ehdr.e_phnum; i++) {
    GElf_Phdr *p = &draft->phdrs[i];
    if (p->p_type != PT_LOAD)
      continue;
    p->p_align = draft->load_align ? draft->load_align : p->p_align;
    // The first segment cannot move, so it may claim more than it has.
    while (p->p_align && (p->p_vaddr - p->p_offset) % p->p_align)
      p->p_align /= 2;
  }
}

const char *lay_out(struct draft *draft) {
  uint64_t input_size = draft->input->status.st_size;
  struct shifts shifts = shift_segments(draft);
  if (shifts.any || draft->ehdr.e_phnum != draft->input->phdr_count ||
      memcmp(draft->phdrs, draft->input->phdrs, draft->ehdr.e_phnum * sizeof(GElf_Phdr)) != 0) {
    const char *refusal = check_for_appended_data(draft->input);
    if (refusal || (refusal = follow_segments(draft, &shifts)))
      return refusal;
    place_the_rest(draft, shifts.end);
  } else {
    // Nothing moves, so even the bytes that no header describes can stay.
    draft->piece_count = 0;
    add_piece(draft, 0, 0, draft->size = input_size, NULL);
  }

  set_alignments(draft);
  if (draft->size > input_size + MAX_GROWTH_PAGES * draft->page_size)
    return format("it would grow by %s, past the limit of %d huge pages",
                  size_text(draft->size - input_size), MAX_GROWTH_PAGES);
  return NULL;
}
