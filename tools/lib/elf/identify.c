// SPDX-License-Identifier: MIT
//
// What kind of file something is, by its first bytes.

#include "file.h"
#include "lib/base/text.h"

#include <ar.h>
#include <errno.h>
#include <string.h>
#include <unistd.h>

static struct problem identify_other(const char *head, size_t size) {
  if (strncmp(head, ARMAG, SARMAG) == 0 || strncmp(head, "!<thin>", 7) == 0)
    return (struct problem){
        KIND_STATIC_LIBRARY,
        "is a static library. Only a linked program or shared library has a layout"};
  if (strstr(head, "a libtool library file"))
    return (struct problem){KIND_LIBTOOL,
                            "is a libtool library description. The library is in .libs/ beside it"};
  if (strstr(head, "temporary wrapper script for"))
    return (struct problem){KIND_NOT_ELF,
                            "is a libtool wrapper script. The program is in .libs/ beside it"};
  if (strncmp(head, "#!", 2) == 0)
    return (struct problem){KIND_NOT_ELF, "is a script, not an ELF file"};
  return (struct problem){KIND_NOT_ELF, size ? "is not an ELF file" : "is empty, not an ELF file"};
}

// libelf allocates for every section that a file claims, so it is first shown the header alone.
static bool read_header(char *head, size_t size, GElf_Ehdr *ehdr) {
  Elf *elf = elf_memory(head, size);
  bool valid = elf && elf_kind(elf) == ELF_K_ELF && gelf_getehdr(elf, ehdr);
  elf_end(elf);
  return valid;
}

struct problem identify(int fd, GElf_Ehdr *ehdr) {
  _Alignas(Elf64_Ehdr) char head[512] = "";
  ssize_t size = pread(fd, head, sizeof head - 1, 0);
  if (size < 0)
    return (struct problem){KIND_BROKEN, format("cannot read: %s", strerror(errno))};
  if (memcmp(head, ELFMAG, SELFMAG) != 0)
    return identify_other(head, size);
  size_t header_size = head[EI_CLASS] == ELFCLASS32 ? sizeof(Elf32_Ehdr) : sizeof(Elf64_Ehdr);
  if ((size_t)size < header_size)
    return (struct problem){KIND_BROKEN, "is truncated: it ends inside the ELF header"};
  if (!read_header(head, header_size, ehdr))
    return (struct problem){KIND_BROKEN, "is damaged: the ELF header is not valid"};

  switch (ehdr->e_type) {
  case ET_EXEC:
  case ET_DYN:
    return NO_PROBLEM;
  case ET_REL:
    return (struct problem){
        KIND_UNLINKED, "is an object file. Only a linked program or shared library has a layout"};
  case ET_CORE:
    return (struct problem){KIND_UNLINKED, "is a core dump, not a program or shared library"};
  default:
    return (struct problem){KIND_UNLINKED, "is an ELF file, but not a program or shared library"};
  }
}
