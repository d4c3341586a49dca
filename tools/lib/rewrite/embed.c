// SPDX-License-Identifier: MIT
//
// Adding the stub. It goes into a new segment behind all others, followed by the small sections
// that had to make room for its program header. The stub comes first in it: llvm-strip breaks a
// file in which a segment starts with .interp. Large moved tables get a read-only segment.

#include "lib/base/text.h"
#include "lib/elf/predict.h"
#include "room.h"
#include "runtime/plan/note.h"

#include <endian.h>
#include <stdio.h>
#include <string.h>

static GElf_Phdr new_segment(uint32_t type, uint32_t flags, struct range addresses,
                             uint64_t align) {
  uint64_t start = addresses.start, size = range_size(addresses);
  return (GElf_Phdr){type, flags, start + UNPLACED, start, start, size, size, align};
}

// Above the .bss, at an address that agrees with the next free offset, so that the file need not
// grow by the .bss.
static uint64_t choose_address(const struct draft *draft, uint64_t base_page) {
  uint64_t memory_end = 0, file_end = 0;
  for (size_t i = 0; i < draft->ehdr.e_phnum; i++) {
    const GElf_Phdr *p = &draft->phdrs[i];
    if (p->p_type == PT_LOAD || p->p_type == PT_GNU_RELRO)
      memory_end = max_u64(memory_end, p->p_vaddr + p->p_memsz);
    if (p->p_type == PT_LOAD)
      file_end = p->p_vaddr + p->p_filesz;
  }
  // The gap catches overruns of the .bss, and keeps eu-elflint from taking relocations of large
  // symbols for writes to our segments.
  memory_end = align_up(memory_end, base_page) + draft->page_size;
  return memory_end + (draft->load_align ? (align_up(file_end, ASSUMED_BASE_PAGE) - memory_end) %
                                               draft->load_align
                                         : 0);
}

// Moves the obstacles of KIND to the end of ADDRESSES, which grows.
static const char *append_obstacles(struct draft *draft, const struct room *room,
                                    enum obstacle_kind kind, struct range *addresses) {
  const char *refusal = NULL;
  for (size_t i = 0; i < room->count && !refusal; i++) {
    if (room->obstacles[i].kind != kind)
      continue;
    uint64_t address = align_up(addresses->end, OBSTACLE_ALIGN);
    addresses->end = address + range_size(room->obstacles[i].addresses);
    refusal = move_obstacle(draft, &room->obstacles[i], address, address + UNPLACED);
  }
  return refusal;
}

struct own_notes {
  struct stub_note stub;
  struct words_note words;
};

static Elf64_Nhdr little_endian_header(Elf64_Nhdr header) {
  return (Elf64_Nhdr){htole32(header.n_namesz), htole32(header.n_descsz), htole32(header.n_type)};
}

static void add_notes(struct draft *draft, struct range addresses, bool joins_others,
                      const char *options) {
  struct own_notes notes = {STUB_NOTE(0, ""), WORDS_NOTE};
  notes.stub.header = little_endian_header(notes.stub.header);
  notes.words.header = little_endian_header(notes.words.header);
  notes.stub.record.version = htole32(notes.stub.record.version);
  snprintf(notes.stub.record.options, sizeof notes.stub.record.options, "%s", options);
  add_piece(draft, addresses.start, 0, sizeof notes, &notes);

  // In front of the others: pyelftools misreads whatever follows a property note.
  uint64_t align = 4;
  for (size_t i = 0; i < draft->ehdr.e_phnum && joins_others; i++) {
    GElf_Phdr *p = &draft->phdrs[i];
    if (p->p_type == PT_NOTE && p->p_vaddr == addresses.end) {
      align = p->p_align == 8 ? 8 : 4;
      *p = new_segment(PT_NOTE, p->p_flags,
                       (struct range){addresses.start, p->p_vaddr + p->p_filesz}, p->p_align);
    }
  }
  if (!joins_others)
    add_segment(draft, new_segment(PT_NOTE, PF_R, addresses, align));
  add_section(draft, NOTE_SECTION, SHT_NOTE, 0, addresses, UNPLACED, align);
}

// Points DT_INIT at ENTRY. A library without one needs a spare slot, or gives up DT_RELACOUNT,
// which is only a hint.
static const char *hook_library(struct draft *draft, uint64_t entry, uint64_t *next) {
  struct dynamic_table dynamic = read_dynamic(draft->input);
  uint64_t unused;
  int index = find_dynamic(&dynamic, DT_INIT, next);
  if (index >= 0 && *next && !is_in_code(draft->input, *next))
    return "it is damaged: its DT_INIT is not in code";
  if (index < 0 && dynamic.count + 2 <= dynamic.capacity) {
    index = (int)dynamic.count;
    add_number_edit(draft, dynamic.offset + (index + 1) * sizeof(Elf64_Dyn), DT_NULL);
  }
  if (index < 0 && (index = find_dynamic(&dynamic, DT_RELACOUNT, &unused)) < 0)
    return "it has no DT_INIT and no unused dynamic entry for one";
  add_number_edit(draft, dynamic.offset + index * sizeof(Elf64_Dyn), DT_INIT);
  add_number_edit(draft, dynamic.offset + index * sizeof(Elf64_Dyn) + offsetof(Elf64_Dyn, d_un),
                  entry);
  return NULL;
}

static uint64_t address_of_table(const struct draft *draft) {
  uint64_t offset = draft->ehdr.e_phoff;
  for (const GElf_Phdr *p = draft->phdrs; p < draft->phdrs + draft->ehdr.e_phnum; p++)
    if (is_load(p) && range_has(range_at(p->p_offset, p->p_filesz), offset))
      return p->p_vaddr + offset - p->p_offset;
  return offset - UNPLACED;
}

// Puts the program headers at the end of ADDRESSES, which grows.
static void append_table(struct draft *draft, const struct room *room, struct range *addresses) {
  struct range table = range_at(align_up(addresses->end, OBSTACLE_ALIGN),
                                (draft->ehdr.e_phnum + room->new_headers) * sizeof(Elf64_Phdr));
  addresses->end = table.end;
  draft->ehdr.e_phoff = table.start + UNPLACED;
  draft->table_moved = true;
  for (GElf_Phdr *p = draft->phdrs; p < draft->phdrs + draft->ehdr.e_phnum; p++)
    if (p->p_type == PT_PHDR)
      *p = new_segment(PT_PHDR, PF_R, table, OBSTACLE_ALIGN);
}

static const char *add_code(struct draft *draft, void *code, struct range addresses,
                            uint64_t note_address) {
  struct embedding head;
  memcpy(&head, code, sizeof head);
  uint64_t next = draft->ehdr.e_entry;
  const char *refusal = NULL;
  if (is_program(draft->input))
    draft->ehdr.e_entry = addresses.start + le32toh(head.program_entry);
  else
    refusal = hook_library(draft, addresses.start + le32toh(head.library_entry), &next);

  const GElf_Phdr *first = find_segment(draft->input, PT_LOAD);
  head.own_address = htole64(addresses.start);
  head.options_address = htole64(note_address + offsetof(struct stub_note, record.options));
  head.header_address = htole64(first->p_vaddr - first->p_offset);
  head.next_address = htole64(next);
  struct range hot = find_stub(draft->input).hot;
  head.hot = (struct range){htole64(hot.start), htole64(hot.end)};
  head.table_distance = htole64(
      draft->ehdr.e_phoff == sizeof(Elf64_Ehdr) ? 0 : address_of_table(draft) - addresses.start);
  memcpy(code, &head, sizeof head);
  add_piece(draft, addresses.start, 0, range_size(addresses), code);
  add_section(draft, STUB_SECTION, SHT_PROGBITS, SHF_EXECINSTR, addresses, UNPLACED,
              ASSUMED_BASE_PAGE);
  return refusal;
}

// The kernel maps an interpreter with rules of its own, and nothing would call its DT_INIT.
static bool is_dynamic_loader(const struct elf_file *input) {
  struct dynamic_table dynamic = read_dynamic(input);
  uint64_t value;
  const char *name = dynamic_string(input, find_dynamic(&dynamic, DT_SONAME, &value));
  return input->ehdr.e_entry && find_dynamic(&dynamic, DT_NEEDED, &value) < 0 &&
         (strncmp(name, "ld-", 3) == 0 || is_musl_name(name));
}

static const char *find_refusal(const struct draft *draft) {
  const struct elf_file *input = draft->input;
  if (!input->section_names || input->shdrs[input->ehdr.e_shstrndx].sh_flags)
    return "without section headers there is no telling what follows its program headers";
  if (input->phdr_count + SPARE_PROGRAM_HEADERS > MAX_PROGRAM_HEADERS)
    return format("it would have more program headers than the limit of %d", MAX_PROGRAM_HEADERS);
  if (is_program(input) && !input->ehdr.e_entry)
    return "it has no entry point";
  if (!is_program(input) && find_segment(input, PT_LOAD)->p_offset)
    return "its ELF header is not loaded, so a stub could not find its segments";
  if (!is_program(input) && input->ehdr.e_machine != EM_X86_64 && uses_musl(input))
    return "on this architecture musl does not call a library's DT_INIT";
  return is_dynamic_loader(input) ? "it is the dynamic loader" : NULL;
}

const char *embed_stub(struct draft *draft, const char *options) {
  const struct architecture *architecture = find_architecture(draft->ehdr.e_machine);
  size_t code_size;
  void *code = copy_stub(architecture, &code_size);
  if (!code)
    return format(
        "this build of hugealign has no stub for %s. Build it with %s-linux-gnu-gcc installed",
        architecture->name, architecture->name);
  struct room room;
  const char *refusal = find_refusal(draft);
  if (refusal || (refusal = make_room(draft, &room)))
    return refusal;

  struct range stub = range_at(choose_address(draft, architecture->max_base_page), code_size);
  struct range segment = stub;
  if ((refusal = append_obstacles(draft, &room, OBSTACLE_INTERP, &segment)))
    return refusal;
  struct range note = range_at(align_up(segment.end, OBSTACLE_ALIGN), sizeof(struct own_notes));
  segment.end = note.end;
  if ((refusal = append_obstacles(draft, &room, OBSTACLE_NOTES, &segment)))
    return refusal;
  if (room.moves_table)
    append_table(draft, &room, &segment);
  struct range tables = range_at(align_up(segment.end, architecture->max_base_page), 0);
  if ((refusal = append_obstacles(draft, &room, OBSTACLE_TABLE, &tables)) ||
      (refusal = append_obstacles(draft, &room, OBSTACLE_DYNAMIC, &tables)) ||
      (refusal = add_code(draft, code, stub, note.start)))
    return refusal;

  if (tables.end > USER_SPACE_END)
    return "it leaves no addresses for a stub";

  uint64_t align = find_segment(draft->input, PT_LOAD)->p_align;
  if (room.spare) {
    size_t i = room.spare - draft->input->phdrs;
    memmove(&draft->phdrs[i], &draft->phdrs[i + 1],
            (--draft->ehdr.e_phnum - i) * sizeof(GElf_Phdr));
  }
  add_notes(draft, note, has_obstacle(&room, OBSTACLE_NOTES), options);
  add_segment(draft, new_segment(PT_LOAD, PF_R | PF_X, segment, align));
  if (range_size(tables))
    add_segment(draft,
                new_segment(PT_LOAD, has_obstacle(&room, OBSTACLE_DYNAMIC) ? PF_R | PF_W : PF_R,
                            tables, align));
  return NULL;
}

// The stub knows a few addresses. A rewriter that has shifted the whole file has not told it.
void mend_stub(struct draft *draft, const struct stub *stub) {
  const GElf_Phdr *first = find_segment(draft->input, PT_LOAD);
  const struct embedding *old = &stub->embedding;
#define SET(member, value)                                                                         \
  add_number_edit(draft, stub->embedding_offset + offsetof(struct embedding, member), value)
  SET(own_address, le64toh(old->own_address) + stub->shift);
  SET(options_address, le64toh(old->options_address) + stub->shift);
  SET(header_address, first->p_vaddr - first->p_offset);
  SET(next_address, old->next_address ? le64toh(old->next_address) + stub->shift : 0);
  if (embeds_hot_range(stub) && old->hot.end) {
    SET(hot.start, le64toh(old->hot.start) + stub->shift);
    SET(hot.end, le64toh(old->hot.end) + stub->shift);
  }
#undef SET
}
