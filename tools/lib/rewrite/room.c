// SPDX-License-Identifier: MIT
//
// Finding room for the stub's program headers. There are three ways, the safest first:
//
//   grow     the table stays, and what lies behind it goes. That is safe only for sections that are
//            found through a header or the dynamic table.
//   reuse    a header that says nothing of its own is taken over, and our note joins other notes.
//   move     the table goes to the stub's segment, as BOLT and patchelf do it. The file works, but
//            strip would put the table back, and break it.
//
// The build id should stay, because a core dump holds only the first page of a mapped file.

#include "room.h"

#include "lib/elf/predict.h"

#include <fnmatch.h>

#ifndef PT_GNU_PROPERTY
#define PT_GNU_PROPERTY 0x6474e553
#endif

#define SMALL_OBSTACLE_LIMIT 4096

bool has_obstacle(const struct room *room, enum obstacle_kind kind) {
  for (size_t i = 0; i < room->count; i++)
    if (room->obstacles[i].kind == kind)
      return true;
  return false;
}

static const GElf_Shdr *first_section_from(const struct elf_file *input, uint64_t address) {
  const GElf_Shdr *first = NULL;
  for (size_t i = 0; i < input->shdr_count; i++) {
    const GElf_Shdr *s = &input->shdrs[i];
    if (is_loaded_section(input, s) && s->sh_size && !(s->sh_flags & SHF_TLS && !has_bytes(s)) &&
        s->sh_addr + s->sh_size > address && (!first || s->sh_addr < first->sh_addr))
      first = s;
  }
  return first;
}

// A program may refer to a note of its own by address, and nothing shows that once it is stripped.
static bool holds_only_standard_notes(const struct elf_file *input, struct range addresses) {
  static const char *const standard[] = {".note.gnu.*",   ".note.go.*",   ".note.ABI-tag",
                                         ".note.package", ".note.dlopen", CRASHPAD_SECTION};
  for (size_t i = 0; i < input->shdr_count; i++) {
    const GElf_Shdr *s = &input->shdrs[i];
    bool harmless = !(s->sh_flags & SHF_ALLOC) || !range_has(addresses, s->sh_addr);
    for (size_t j = 0; !harmless && j < COUNT_OF(standard); j++)
      harmless = fnmatch(standard[j], section_name(input, s), 0) == 0;
    if (!harmless)
      return false;
  }
  return true;
}

static bool describe_obstacle(const struct elf_file *input, const GElf_Shdr *section,
                              struct obstacle *obstacle) {
  *obstacle = (struct obstacle){range_at(section->sh_addr, section->sh_size), section->sh_offset,
                                OBSTACLE_TABLE};
  if (!has_bytes(section) || section->sh_addralign > OBSTACLE_ALIGN)
    return false;
  for (size_t i = 0; i < input->phdr_count; i++) {
    const GElf_Phdr *p = &input->phdrs[i];
    if ((p->p_type == PT_INTERP || p->p_type == PT_NOTE) && p->p_vaddr == section->sh_addr &&
        p->p_offset == section->sh_offset && p->p_filesz >= section->sh_size) {
      obstacle->addresses = range_at(p->p_vaddr, p->p_filesz);
      if (p->p_filesz <= SMALL_OBSTACLE_LIMIT)
        obstacle->kind = p->p_type == PT_INTERP ? OBSTACLE_INTERP : OBSTACLE_NOTES;
      return p->p_type == PT_INTERP || holds_only_standard_notes(input, obstacle->addresses);
    }
    if (p->p_type == PT_DYNAMIC && p->p_vaddr == section->sh_addr &&
        p->p_filesz <= section->sh_size) {
      obstacle->kind = OBSTACLE_DYNAMIC;
      return true;
    }
  }
  struct dynamic_table dynamic = read_dynamic(input);
  uint64_t value;
  for (size_t i = 0; i < COUNT_OF(table_tags); i++)
    if (find_dynamic(&dynamic, table_tags[i], &value) >= 0 && value == section->sh_addr)
      return true;
  return false;
}

// Where HOST, a PT_LOAD, would run into the next one if it grew.
static uint64_t growth_limit(const struct draft *draft, const GElf_Phdr *host) {
  uint64_t end = host->p_vaddr + host->p_filesz;
  for (const GElf_Phdr *p = host + 1; p < draft->phdrs + draft->ehdr.e_phnum; p++)
    if (is_load(p) && host->p_filesz == host->p_memsz)
      return max_u64(end, align_down(p->p_vaddr, ASSUMED_BASE_PAGE));
  return end;
}

// Takes obstacles from behind the table, which ends at TABLE_END, until it can grow. Returns the
// address up to which the space is then needed, or 0 if a section that cannot move comes first.
static uint64_t choose_obstacles(const struct draft *draft, uint64_t table_end, uint64_t limit,
                                 uint64_t keep_offset, struct room *room) {
  uint64_t cleared = table_end, staying = 0;
  for (room->count = 0;; room->count++) {
    // One for the stub, one for tables, and one for our note unless it can join other notes.
    room->new_headers =
        1 + (has_obstacle(room, OBSTACLE_TABLE) || has_obstacle(room, OBSTACLE_DYNAMIC)) +
        !has_obstacle(room, OBSTACLE_NOTES);
    uint64_t needed = table_end + room->new_headers * sizeof(Elf64_Phdr) + staying;
    const GElf_Shdr *next = first_section_from(draft->input, cleared);
    if (needed <= min_u64(limit, next ? next->sh_addr : limit))
      return needed;

    if (room->count == COUNT_OF(room->obstacles))
      return 0;
    struct obstacle *obstacle = &room->obstacles[room->count];
    if (!next || next->sh_addr < cleared || !describe_obstacle(draft->input, next, obstacle) ||
        obstacle->addresses.end > limit)
      return 0;
    cleared = obstacle->addresses.end;
    if (obstacle->kind == OBSTACLE_NOTES &&
        range_has(range_at(obstacle->offset, range_size(obstacle->addresses)), keep_offset)) {
      obstacle->kind = OBSTACLE_STAYS;
      staying = range_size(obstacle->addresses);
    }
  }
}

// patchelf would fill the space that a table has left with .dynamic, although it is read-only.
static void cover_vacancy(struct draft *draft, const struct room *room, const GElf_Phdr *host,
                          uint64_t start) {
  uint64_t end = room->count ? room->obstacles[room->count - 1].addresses.end : 0;
  if (end > start && (has_obstacle(room, OBSTACLE_TABLE) || has_obstacle(room, OBSTACLE_DYNAMIC)))
    add_section(draft, ".hugealign.vacant", SHT_PROGBITS, host->p_flags & PF_W ? SHF_WRITE : 0,
                (struct range){start, end}, host->p_offset - host->p_vaddr, 1);
}

static bool grow_table(struct draft *draft, struct room *room, const char **refusal) {
  struct range table = draft->header_area;
  GElf_Phdr *host = NULL;
  for (size_t i = 0; i < draft->ehdr.e_phnum && !host; i++)
    if (is_load(&draft->phdrs[i]) &&
        range_covers(range_at(draft->phdrs[i].p_offset, draft->phdrs[i].p_filesz), table))
      host = &draft->phdrs[i];
  if (!host || table.start % 8)
    return false;

  uint64_t distance = host->p_vaddr - host->p_offset;
  uint64_t limit = growth_limit(draft, host);
  struct note build_id = {0};
  find_note(draft->input, ELF_NOTE_GNU, NT_GNU_BUILD_ID, &build_id);
  uint64_t needed = choose_obstacles(draft, table.end + distance, limit, build_id.offset, room);
  if (!needed && !(needed = choose_obstacles(draft, table.end + distance, limit, 0, room)))
    return false;

  if (needed > host->p_vaddr + host->p_filesz)
    host->p_filesz = host->p_memsz = needed - host->p_vaddr;
  draft->header_area.end = needed - distance;
  for (size_t i = 0; i < draft->ehdr.e_phnum; i++)
    if (draft->phdrs[i].p_type == PT_PHDR)
      draft->phdrs[i].p_filesz = draft->phdrs[i].p_memsz =
          range_size(table) + room->new_headers * sizeof(Elf64_Phdr);
  cover_vacancy(draft, room, host, needed);
  for (size_t i = 0; i < room->count; i++) {
    uint64_t address = needed - range_size(room->obstacles[i].addresses);
    if (room->obstacles[i].kind == OBSTACLE_STAYS)
      *refusal = move_obstacle(draft, &room->obstacles[i], address, address - distance);
  }
  return true;
}

// bfd describes the property note twice, and loaders read only the PT_GNU_PROPERTY.
static bool is_spare(const struct elf_file *input, const GElf_Phdr *p) {
  const GElf_Phdr *property = find_segment(input, PT_GNU_PROPERTY);
  return p->p_type == PT_NOTE && property && p->p_vaddr == property->p_vaddr &&
         p->p_filesz == property->p_filesz;
}

// The last notes that can move are the least likely to hold the build id.
static bool reuse_header(const struct draft *draft, struct room *room) {
  const struct elf_file *input = draft->input;
  *room = (struct room){0};
  for (const GElf_Phdr *p = input->phdrs; p < input->phdrs + input->phdr_count; p++) {
    const GElf_Shdr *first = first_section_from(input, p->p_vaddr);
    struct obstacle notes;
    if (is_spare(input, p)) {
      room->spare = p;
    } else if (p->p_type == PT_NOTE && first && first->sh_addr == p->p_vaddr &&
               describe_obstacle(input, first, &notes) && notes.kind == OBSTACLE_NOTES) {
      room->obstacles[0] = notes;
      room->count = 1;
    }
  }
  return room->spare && room->count &&
         load_at(input, find_segment(input, PT_LOAD)->p_vaddr + input->ehdr.e_phoff);
}

const char *make_room(struct draft *draft, struct room *room) {
  const char *refusal = NULL;
  *room = (struct room){0};
  if (!grow_table(draft, room, &refusal) && !reuse_header(draft, room))
    *room = (struct room){.new_headers = 2, .moves_table = true};
  return refusal;
}
