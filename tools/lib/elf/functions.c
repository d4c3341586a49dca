// SPDX-License-Identifier: MIT

#include "functions.h"
#include "lib/base/memory.h"
#include <stdlib.h>
#include <string.h>

static int by_address_and_name(const void *first, const void *second) {
  const struct function *a = first, *b = second;
  if (a->range.start != b->range.start)
    return a->range.start < b->range.start ? -1 : 1;
  return strcmp(a->name, b->name);
}

static bool has_our_name(const char *name) {
  return strncmp(name, "hugealign", strlen("hugealign")) == 0;
}

// The stub's global functions have our name, and so has the source file of its local ones. A
// linker lists a file's local symbols behind its name, and hidden symbols behind all files.
static bool is_ours(const GElf_Sym *symbol, const char *name, const char *source_file) {
  bool is_static = GELF_ST_BIND(symbol->st_info) == STB_LOCAL &&
                   GELF_ST_VISIBILITY(symbol->st_other) == STV_DEFAULT;
  return has_our_name(name) || (is_static && has_our_name(source_file));
}

struct functions read_functions(const struct elf_file *file) {
  struct functions functions = {0};
  for (size_t i = 0; i < file->shdr_count; i++) {
    Elf_Data *table =
        file->shdrs[i].sh_type == SHT_SYMTAB ? elf_getdata(elf_getscn(file->elf, i), NULL) : NULL;
    GElf_Sym symbol;
    const char *source_file = "";
    for (int index = 0; table && gelf_getsym(table, index, &symbol); index++) {
      const char *name = elf_strptr(file->elf, file->shdrs[i].sh_link, symbol.st_name);
      if (GELF_ST_TYPE(symbol.st_info) == STT_FILE && name)
        source_file = name;
      if (GELF_ST_TYPE(symbol.st_info) != STT_FUNC || !symbol.st_size || !name ||
          symbol.st_size > MAX_CODE_BYTES || !is_in_code(file, symbol.st_value))
        continue;
      APPEND(functions.list, functions.count,
             (struct function){range_at(symbol.st_value, symbol.st_size), name,
                               is_ours(&symbol, name, source_file),
                               GELF_ST_BIND(symbol.st_info) == STB_LOCAL});
    }
  }
  if (functions.list)
    qsort(functions.list, functions.count, sizeof *functions.list, by_address_and_name);
  return functions;
}

static size_t first_from(const struct functions *functions, uint64_t address) {
  size_t low = 0, high = functions->count;
  while (low < high) {
    size_t middle = low + (high - low) / 2;
    if (functions->list[middle].range.start >= address)
      high = middle;
    else
      low = middle + 1;
  }
  return low;
}

size_t function_at(const struct functions *functions, uint64_t address) {
  size_t after = first_from(functions, address + 1);
  if (!after || !range_has(functions->list[after - 1].range, address))
    return functions->count;
  return first_from(functions, functions->list[after - 1].range.start);
}

size_t end_of_aliases(const struct functions *functions, size_t index) {
  return first_from(functions, functions->list[index].range.start + 1);
}
