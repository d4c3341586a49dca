// SPDX-License-Identifier: MIT
#ifndef HUGEALIGN_ELF_FILE_H
#define HUGEALIGN_ELF_FILE_H

// The headers of a linked ELF file of any class and byte order, checked against the file's size.

#include "runtime/plan/windows.h"

#include <gelf.h>
#include <sys/stat.h>

// Far above anything real. They bound the time and memory that a damaged file can cost.
#define MAX_PROGRAM_HEADERS 256
#define MAX_SECTIONS (SHN_LORESERVE - 1)
#define MAX_TABLE_BYTES (16 << 20) // section names, the dynamic table, all notes together
#define MAX_CODE_BYTES (UINT64_C(16) << 30)

enum file_kind {
  KIND_LINKED,
  KIND_BROKEN, // unreadable, damaged, or past a limit
  KIND_NOT_ELF,
  KIND_STATIC_LIBRARY,
  KIND_LIBTOOL,  // a .la file
  KIND_UNLINKED, // a .o file, a core dump, or ELF of another type
  KIND_DEBUG,
  KIND_NO_CODE,
};

struct problem {
  enum file_kind kind;
  const char *message; // null for KIND_LINKED
};

#define NO_PROBLEM ((struct problem){KIND_LINKED, NULL})

// Says what the file at FD is, if it is no linked ELF file. Else fills EHDR.
struct problem identify(int fd, GElf_Ehdr *ehdr);

struct elf_file {
  int fd;
  struct stat status;
  Elf *elf;
  GElf_Ehdr ehdr;
  GElf_Phdr *phdrs;
  size_t phdr_count;
  GElf_Shdr *shdrs;
  size_t shdr_count;
  Elf_Data *section_names, *dynamic; // may be null
};

// PATH is relative to DIRECTORY_FD. close_elf() must follow, whatever the result.
struct problem open_elf(int directory_fd, const char *path, struct elf_file *file);
// The same for a regular file that is open already. Takes over FD.
struct problem read_elf(int fd, struct elf_file *file);
void close_elf(struct elf_file *file);

// Part of the file in this machine's byte order, or null if it is out of bounds or past the limit.
Elf_Data *read_table(const struct elf_file *file, uint64_t offset, uint64_t size, Elf_Type type);

const char *section_name(const struct elf_file *file, const GElf_Shdr *section);
const GElf_Shdr *find_section(const struct elf_file *file, const char *name);
const GElf_Phdr *find_segment(const struct elf_file *file, uint32_t type);

// The PT_LOAD that maps a byte of the file to ADDRESS, or null.
const GElf_Phdr *load_at(const struct elf_file *file, uint64_t address);
bool maps_offset(const struct elf_file *file, uint64_t address, uint64_t offset);

// As opposed to one that is only in the file. objcopy can add a note that claims to be allocated.
bool is_loaded_section(const struct elf_file *file, const GElf_Shdr *section);

bool is_in_code(const struct elf_file *file, uint64_t address);

#endif
