// SPDX-License-Identifier: MIT
//
// The embedded stubs, linked into this program. The build lists them in stub_list.h.

#include "draft.h"
#include "lib/base/memory.h"
#include "lib/base/scope.h"

// clang-format off
#define STUB(name, machine, max_base_page, contents)     \
  __asm__(".pushsection .rodata\n"                       \
          ".balign 8\n"                                  \
          "stub_" #name ": " contents "\n"               \
          "stub_" #name "_end:\n"                        \
          ".popsection");                                \
  extern const char stub_##name[] __attribute__((visibility("hidden"))), \
                    stub_##name##_end[] __attribute__((visibility("hidden")));
// clang-format on
#include "lib/rewrite/stub_list.h"
#undef STUB

static const struct architecture architectures[] = {
#define STUB(name, machine, max_base_page, contents)                                               \
  {#name, machine, max_base_page, stub_##name, stub_##name##_end},
#include "lib/rewrite/stub_list.h"
};

const struct architecture *find_architecture(uint16_t machine) {
  for (size_t i = 0; i < COUNT_OF(architectures); i++)
    if (architectures[i].machine == machine)
      return &architectures[i];
  return NULL;
}

void *copy_stub(const struct architecture *architecture, size_t *size) {
  Elf *elf =
      elf_memory((char *)architecture->elf_start, architecture->elf_end - architecture->elf_start);
  void *copy = NULL;
  GElf_Shdr header;
  for (Elf_Scn *section = NULL; !copy && (section = elf_nextscn(elf, section));) {
    if (gelf_getshdr(section, &header) && header.sh_flags & SHF_EXECINSTR) {
      *size = header.sh_size;
      copy = scoped(duplicate(architecture->elf_start + header.sh_offset, *size, 0));
    }
  }
  elf_end(elf);
  return copy;
}
