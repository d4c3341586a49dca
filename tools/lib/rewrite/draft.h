// SPDX-License-Identifier: MIT
#ifndef HUGEALIGN_REWRITE_DRAFT_H
#define HUGEALIGN_REWRITE_DRAFT_H

// The output as a description: new headers, and where each of its bytes comes from. Nothing is
// written until the description is complete, and the bulk of the input is never held in memory.
//
// Every step returns null, or the reason why the file is refused.

#include "lib/elf/facts.h"

// Bytes of the output: BYTES if that is set, else those at FROM in the input.
struct piece {
  uint64_t to; // an address until lay_out() has run, then an offset
  uint64_t from, size;
  const void *bytes;
};

struct draft {
  const struct elf_file *input;
  uint64_t page_size;
  uint64_t load_align; // of every PT_LOAD; 0 if the first segment does not allow raising it

  GElf_Ehdr ehdr;
  GElf_Phdr *phdrs; // e_phnum of them
  GElf_Shdr *shdrs; // e_shnum of them; those of the input keep their index
  char *new_names;  // to follow the input's section names
  size_t new_names_size;

  struct piece *pieces; // later ones overwrite earlier ones
  size_t piece_count;
  struct piece *edits; // new BYTES for the place that is at FROM in the input, wherever it ends up
  size_t edit_count;

  struct range header_area; // input offsets that the grown program header table may overwrite
  bool code_moved, table_moved;
  uint64_t size;
};

// Room for the stub, moved tables and a note, and for a padding section for each segment.
#define SPARE_PROGRAM_HEADERS 3
#define SPARE_SECTIONS (MAX_PROGRAM_HEADERS + 3)

// No kernel gives a process higher addresses.
#define USER_SPACE_END (UINT64_C(1) << 56)

// Until lay_out() has run, what is new has its address plus this for an offset.
#define UNPLACED (UINT64_C(1) << 60)

void start_draft(struct draft *draft, const struct elf_file *input, uint64_t page_size);
void free_draft(struct draft *draft);

// These copy BYTES into the innermost scope.
void add_piece(struct draft *draft, uint64_t to, uint64_t from, uint64_t size, const void *bytes);
void add_edit(struct draft *draft, uint64_t from, const void *bytes, uint64_t size);
void add_number_edit(struct draft *draft, uint64_t from, uint64_t value);

// An allocated section, whose offset is its address plus DISTANCE.
void add_section(struct draft *draft, const char *name, uint32_t type, uint64_t flags,
                 struct range addresses, uint64_t distance, uint64_t align);

// Adds SEGMENT behind the last one of its type, or at the end.
void add_segment(struct draft *draft, GElf_Phdr segment);

static inline bool has_bytes(const GElf_Shdr *section) {
  return section->sh_type != SHT_NOBITS && section->sh_type != SHT_NULL && section->sh_size;
}

static inline bool is_read_by_loader(const GElf_Phdr *p) {
  return p->p_type == PT_PHDR || p->p_type == PT_INTERP || p->p_type == PT_DYNAMIC;
}

struct architecture {
  const char *name;
  uint16_t machine;
  uint64_t max_base_page;
  const char *elf_start, *elf_end; // the linked stub; empty if this build has none
};

// Null if hugealign has no stub for MACHINE.
const struct architecture *find_architecture(uint16_t machine);

// The stub's code, which belongs to the innermost scope. Null if this build lacks it.
void *copy_stub(const struct architecture *architecture, size_t *size);

// The steps, in order.
const char *accept_input(const struct elf_file *input);
const char *embed_stub(struct draft *draft, const char *options);
void mend_stub(struct draft *draft, const struct stub *stub);
void pad_code(struct draft *draft);
const char *lay_out(struct draft *draft);
const char *write_draft(const struct draft *draft, int fd);
const char *verify_output(const struct draft *draft, int fd, const char *options);

#endif
