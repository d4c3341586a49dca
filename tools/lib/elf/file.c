// SPDX-License-Identifier: MIT

#include "file.h"

#include "lib/base/memory.h"
#include "lib/base/text.h"
#include "runtime/plan/words.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

// The planner rounds addresses up, and adds a load address, without checking for overflow.
#define HIGHEST_ADDRESS (UINT64_MAX - 4 * MAX_PAGE_SIZE)

static struct problem broken(const char *message) {
  return (struct problem){KIND_BROKEN, message};
}

static struct problem check_in_file(const struct elf_file *file, const char *what, uint64_t offset,
                                    uint64_t size) {
  if (size == 0 || fits_in(offset, size, file->status.st_size))
    return NO_PROBLEM;
  return broken(format("is truncated: it has %jd bytes, but %s takes %" PRIu64
                       " at offset %" PRIu64,
                       (intmax_t)file->status.st_size, what, size, offset));
}

static const char *type_name(mode_t mode) {
  if (S_ISDIR(mode))
    return "directory";
  return S_ISFIFO(mode) ? "FIFO" : S_ISSOCK(mode) ? "socket" : "device";
}

static struct problem check_tables(const struct elf_file *file) {
  const GElf_Ehdr *ehdr = &file->ehdr;
  bool narrow = ehdr->e_ident[EI_CLASS] == ELFCLASS32;
  if (ehdr->e_phnum > MAX_PROGRAM_HEADERS)
    return broken(format("has more program headers than the limit of %d", MAX_PROGRAM_HEADERS));
  if ((ehdr->e_shoff && !ehdr->e_shnum) || ehdr->e_shnum > MAX_SECTIONS)
    return broken(format("has more sections than the limit of %d", MAX_SECTIONS));
  if ((ehdr->e_phnum && ehdr->e_phentsize != (narrow ? sizeof(Elf32_Phdr) : sizeof(Elf64_Phdr))) ||
      (ehdr->e_shoff && ehdr->e_shentsize != (narrow ? sizeof(Elf32_Shdr) : sizeof(Elf64_Shdr))))
    return broken("is damaged: its header tables have entries of the wrong size");

  struct problem problem = check_in_file(file, "the program header table", ehdr->e_phoff,
                                         (uint64_t)ehdr->e_phnum * ehdr->e_phentsize);
  if (problem.message || !ehdr->e_shoff)
    return problem;
  return check_in_file(file, "the section header table", ehdr->e_shoff,
                       (uint64_t)ehdr->e_shnum * ehdr->e_shentsize);
}

static struct problem read_headers(struct elf_file *file) {
  file->phdr_count = file->ehdr.e_phnum;
  file->shdr_count = file->ehdr.e_shoff ? file->ehdr.e_shnum : 0;
  file->phdrs = allocated(calloc(file->phdr_count + 1, sizeof *file->phdrs));
  file->shdrs = allocated(calloc(file->shdr_count + 1, sizeof *file->shdrs));
  file->elf = elf_begin(file->fd, ELF_C_READ, NULL);

  bool valid = file->elf;
  for (size_t i = 0; valid && i < file->phdr_count; i++)
    valid = gelf_getphdr(file->elf, (int)i, &file->phdrs[i]);
  for (size_t i = 0; valid && i < file->shdr_count; i++)
    valid = gelf_getshdr(elf_getscn(file->elf, i), &file->shdrs[i]);
  if (!valid)
    return broken(format("is damaged: %s", elf_errmsg(-1)));

  const GElf_Phdr *dynamic = find_segment(file, PT_DYNAMIC);
  if (dynamic)
    file->dynamic = read_table(file, dynamic->p_offset, dynamic->p_filesz, ELF_T_DYN);
  if (file->ehdr.e_shstrndx && file->ehdr.e_shstrndx < file->shdr_count) {
    const GElf_Shdr *names = &file->shdrs[file->ehdr.e_shstrndx];
    file->section_names = read_table(file, names->sh_offset, names->sh_size, ELF_T_BYTE);
  }
  return NO_PROBLEM;
}

// Such a file keeps the program headers of the original, but not the bytes that they describe.
static bool is_debug_only(const struct elf_file *file) {
  bool has_loaded_section = false;
  for (size_t i = 0; i < file->shdr_count; i++) {
    const GElf_Shdr *section = &file->shdrs[i];
    if (!(section->sh_flags & SHF_ALLOC) || section->sh_type == SHT_NOTE)
      continue;
    if (section->sh_type != SHT_NOBITS && section->sh_size)
      return false;
    has_loaded_section = true;
  }
  return has_loaded_section;
}

static struct problem check_segments(const struct elf_file *file) {
  uint64_t reached = 0, code_bytes = 0, table_bytes = 0;
  for (size_t i = 0; i < file->phdr_count; i++) {
    const GElf_Phdr *p = &file->phdrs[i];
    bool is_table = p->p_type == PT_NOTE || p->p_type == PT_DYNAMIC || p->p_type == PT_INTERP;
    if ((is_table || p->p_type == PT_LOAD) && p->p_filesz &&
        !fits_in(p->p_offset, p->p_filesz, file->status.st_size))
      return check_in_file(file, format("segment %zu", i), p->p_offset, p->p_filesz);
    if ((p->p_type == PT_LOAD || p->p_type == PT_GNU_RELRO) &&
        !fits_in(p->p_vaddr, p->p_memsz, HIGHEST_ADDRESS))
      return broken(format("has segment %zu at the very top of the address space", i));
    table_bytes += is_table ? p->p_filesz : 0;
    if (p->p_type != PT_LOAD)
      continue;
    if (p->p_filesz > p->p_memsz)
      return broken(format("is damaged: segment %zu is larger in the file than in memory", i));
    if (p->p_memsz && p->p_vaddr < reached)
      return broken(format("is damaged: segment %zu starts below the end of an earlier one", i));
    reached = p->p_memsz ? p->p_vaddr + p->p_memsz : reached;
    code_bytes += is_code(p) ? p->p_filesz : 0;
  }
  if (table_bytes > MAX_TABLE_BYTES)
    return broken(format("has more notes and dynamic entries than the limit of %s",
                         size_text(MAX_TABLE_BYTES)));
  if (code_bytes > MAX_CODE_BYTES)
    return broken(format("has more code than the limit of %s", size_text(MAX_CODE_BYTES)));
  return code_bytes ? NO_PROBLEM : (struct problem){KIND_NO_CODE, "has no executable segment"};
}

static struct problem read_opened(struct elf_file *file) {
  elf_version(EV_CURRENT);
  struct problem problem = identify(file->fd, &file->ehdr);
  if (!problem.message)
    problem = check_tables(file);
  if (!problem.message)
    problem = read_headers(file);
  if (!problem.message && is_debug_only(file))
    return (struct problem){KIND_DEBUG,
                            "holds only debug information. Name the file that it was split from"};
  return problem.message ? problem : check_segments(file);
}

// The type is checked first, because opening a device can have effects and a FIFO would block.
struct problem open_elf(int directory_fd, const char *path, struct elf_file *file) {
  *file = (struct elf_file){.fd = -1};
  if (fstatat(directory_fd, path, &file->status, 0) != 0)
    return broken(format("cannot open: %s", strerror(errno)));
  if (!S_ISREG(file->status.st_mode))
    return (struct problem){KIND_NOT_ELF,
                            format("is a %s, not a regular file", type_name(file->status.st_mode))};
  file->fd = openat(directory_fd, path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
  return file->fd < 0 ? broken(format("cannot open: %s", strerror(errno))) : read_opened(file);
}

struct problem read_elf(int fd, struct elf_file *file) {
  *file = (struct elf_file){.fd = fd};
  if (fstat(fd, &file->status) != 0)
    return broken(format("cannot read: %s", strerror(errno)));
  return read_opened(file);
}

void close_elf(struct elf_file *file) {
  elf_end(file->elf);
  free(file->phdrs);
  free(file->shdrs);
  if (file->fd >= 0)
    close(file->fd);
}

Elf_Data *read_table(const struct elf_file *file, uint64_t offset, uint64_t size, Elf_Type type) {
  if (size == 0 || size > MAX_TABLE_BYTES || !fits_in(offset, size, file->status.st_size))
    return NULL;
  return elf_getdata_rawchunk(file->elf, (int64_t)offset, size, type);
}

const char *section_name(const struct elf_file *file, const GElf_Shdr *section) {
  const Elf_Data *names = file->section_names;
  if (!names || section->sh_name >= names->d_size ||
      ((const char *)names->d_buf)[names->d_size - 1])
    return "";
  return (const char *)names->d_buf + section->sh_name;
}

const GElf_Shdr *find_section(const struct elf_file *file, const char *name) {
  for (size_t i = 0; i < file->shdr_count; i++)
    if (strcmp(section_name(file, &file->shdrs[i]), name) == 0)
      return &file->shdrs[i];
  return NULL;
}

const GElf_Phdr *find_segment(const struct elf_file *file, uint32_t type) {
  for (size_t i = 0; i < file->phdr_count; i++)
    if (file->phdrs[i].p_type == type)
      return &file->phdrs[i];
  return NULL;
}

const GElf_Phdr *load_at(const struct elf_file *file, uint64_t address) {
  for (size_t i = 0; i < file->phdr_count; i++) {
    const GElf_Phdr *p = &file->phdrs[i];
    if (is_load(p) && range_has(range_at(p->p_vaddr, p->p_filesz), address))
      return p;
  }
  return NULL;
}

bool maps_offset(const struct elf_file *file, uint64_t address, uint64_t offset) {
  const GElf_Phdr *p = load_at(file, address);
  return p && offset - p->p_offset == address - p->p_vaddr;
}

bool is_in_code(const struct elf_file *file, uint64_t address) {
  const GElf_Phdr *p = load_at(file, address);
  return p && is_code(p);
}

bool is_loaded_section(const struct elf_file *file, const GElf_Shdr *section) {
  return section->sh_flags & SHF_ALLOC && (section->sh_type != SHT_NOTE || section->sh_addr ||
                                           maps_offset(file, 0, section->sh_offset));
}
