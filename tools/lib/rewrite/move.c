// SPDX-License-Identifier: MIT
//
// Moving a section out of the way of the program headers, along with all that refers to it.

#include "lib/base/text.h"
#include "room.h"

#include <endian.h>
#include <string.h>
#include <unistd.h>

#define CRASHPAD_INFO_NOTE 0x4f464e49

// More symbols than this in notes and hash tables are no linker's work.
#define MAX_EDITS 1024

const int64_t table_tags[] = {DT_HASH,   DT_GNU_HASH, DT_SYMTAB, DT_STRTAB,
                              DT_VERSYM, DT_VERDEF,   DT_VERNEED};

static const char *move_symbols(struct draft *draft, const GElf_Shdr *table, struct range addresses,
                                uint64_t shift) {
  const struct elf_file *input = draft->input;
  Elf64_Sym symbols[2048];
  for (uint64_t at = 0; at + sizeof *symbols <= table->sh_size; at += sizeof symbols) {
    size_t count = min_u64(table->sh_size - at, sizeof symbols) / sizeof *symbols;
    Elf_Data data = {symbols, ELF_T_SYM, EV_CURRENT, count * sizeof *symbols, 0, 0};
    if (pread(input->fd, symbols, data.d_size, (off_t)(table->sh_offset + at)) !=
            (ssize_t)data.d_size ||
        !gelf_xlatetom(input->elf, &data, &data, ELFDATA2LSB))
      return "its symbol table cannot be read";
    for (size_t i = 0; i < count; i++) {
      const Elf64_Sym *symbol = &symbols[i];
      const GElf_Shdr *home =
          symbol->st_shndx < input->shdr_count ? &input->shdrs[symbol->st_shndx] : NULL;
      // Linkers assign __ehdr_start and the like to the first section, although they lie before it.
      if (!home || !(home->sh_flags & SHF_ALLOC) || !range_has(addresses, home->sh_addr) ||
          !range_has(addresses, symbol->st_value))
        continue;
      if (GELF_ST_BIND(symbol->st_info) != STB_LOCAL || draft->edit_count > MAX_EDITS)
        return format("%s would have to move, but a symbol shows that code refers to it",
                      section_name(input, home));
      add_number_edit(draft,
                      table->sh_offset + at + i * sizeof *symbol + offsetof(Elf64_Sym, st_value),
                      symbol->st_value + shift);
    }
  }
  return NULL;
}

static void move_dynamic_entries(struct draft *draft, struct range addresses, uint64_t shift) {
  struct dynamic_table dynamic = read_dynamic(draft->input);
  for (size_t i = 0; i < COUNT_OF(table_tags); i++) {
    uint64_t value;
    int index = find_dynamic(&dynamic, table_tags[i], &value);
    if (index >= 0 && range_has(addresses, value))
      add_number_edit(draft, dynamic.offset + index * sizeof(Elf64_Dyn) + offsetof(Elf64_Dyn, d_un),
                      value + shift);
  }
}

static void keep_crashpad_distance(struct draft *draft, struct range addresses, uint64_t shift) {
  const GElf_Shdr *section = find_section(draft->input, CRASHPAD_SECTION);
  struct note note;
  uint64_t distance;
  if (section && range_has(addresses, section->sh_addr) &&
      find_note(draft->input, "Crashpad", CRASHPAD_INFO_NOTE, &note) &&
      note.size == sizeof distance) {
    memcpy(&distance, note.contents, sizeof distance);
    add_number_edit(draft, note.offset, le64toh(distance) - shift);
  }
}

const char *move_obstacle(struct draft *draft, const struct obstacle *obstacle, uint64_t address,
                          uint64_t offset) {
  const struct elf_file *input = draft->input;
  uint64_t shift = address - obstacle->addresses.start;
  add_piece(draft, address, obstacle->offset, range_size(obstacle->addresses), NULL);
  move_dynamic_entries(draft, obstacle->addresses, shift);
  keep_crashpad_distance(draft, obstacle->addresses, shift);

  for (size_t i = 0; i < input->phdr_count; i++) {
    const GElf_Phdr *before = &input->phdrs[i];
    if (before->p_type != PT_LOAD && before->p_filesz &&
        range_has(obstacle->addresses, before->p_vaddr)) {
      draft->phdrs[i].p_offset = offset + (before->p_vaddr - obstacle->addresses.start);
      draft->phdrs[i].p_vaddr = draft->phdrs[i].p_paddr = before->p_vaddr + shift;
    }
  }
  const char *refusal = NULL;
  for (size_t i = 0; i < input->shdr_count && !refusal; i++) {
    const GElf_Shdr *before = &input->shdrs[i];
    if (before->sh_flags & SHF_ALLOC && range_has(obstacle->addresses, before->sh_addr)) {
      draft->shdrs[i].sh_offset = offset + (before->sh_addr - obstacle->addresses.start);
      draft->shdrs[i].sh_addr = before->sh_addr + shift;
    }
    if (before->sh_type == SHT_SYMTAB || before->sh_type == SHT_DYNSYM)
      refusal = move_symbols(draft, before, obstacle->addresses, shift);
  }
  return refusal;
}
