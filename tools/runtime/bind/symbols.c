// SPDX-License-Identifier: 0BSD
//
// Finding a function among the loaded objects. dlsym will not do. It may allocate, and we need it
// within malloc. It passes over the versioned malloc of libc_malloc_debug.so. In a program that is
// no PIE it may return the program's own PLT entry. And before glibc 2.34 it is in another library.

#include <link.h>

struct definition {
  const struct link_map *object; // null if there is none
  void *address;
};

// glibc has the first, and musl the second.
// NOLINTBEGIN(readability-redundant-declaration): only these are weak
extern struct r_debug _r_debug __attribute__((weak));
extern struct r_debug *_dl_debug_addr __attribute__((weak));
extern Elf64_Dyn _DYNAMIC[] __attribute__((weak));
// NOLINTEND(readability-redundant-declaration)

// The loader's list. It is read without a lock, and so only as the program starts.
static const struct link_map *first_object(void) {
  if (&_dl_debug_addr)
    return _dl_debug_addr->r_map;
  return &_r_debug ? _r_debug.r_map : NULL;
}

INTERNAL const struct link_map *object_with_our_code(void) {
  const struct link_map *object = first_object();
  while (object && object->l_ld != _DYNAMIC)
    object = object->l_next;
  return object;
}

static uint64_t dynamic_value(const struct link_map *object, int64_t tag) {
  for (const Elf64_Dyn *entry = object->l_ld; entry && entry->d_tag != DT_NULL; entry++)
    if (entry->d_tag == tag)
      return entry->d_un.d_val;
  return 0;
}

// glibc adds the load address to these entries where it can write them. musl never does.
static const void *dynamic_table(const struct link_map *object, int64_t tag) {
  uint64_t address = dynamic_value(object, tag);
  bool lacks_base = address && (address < object->l_addr || (int64_t)object->l_addr < 0);
  return (const void *)(lacks_base ? address + object->l_addr : address);
}

static bool is_same_name(const char *a, const char *b) {
  while (*a && *a == *b)
    a++, b++;
  return *a == *b;
}

struct symbol_table {
  const Elf64_Sym *symbols;
  const char *names;
};

static bool defines(struct symbol_table table, uint32_t index, const char *name) {
  const Elf64_Sym *symbol = &table.symbols[index];
  return symbol->st_shndx != SHN_UNDEF && is_same_name(table.names + symbol->st_name, name);
}

// These return the index of the symbol, or 0.

static uint32_t search_gnu_hash(const uint32_t *words, struct symbol_table table,
                                const char *name) {
  uint32_t hash = 5381;
  for (const char *c = name; *c; c++)
    hash = hash * 33 + (unsigned char)*c;
  uint32_t bucket_count = words[0], first_hashed = words[1], filter_size = words[2];
  const uint32_t *buckets = words + 4 + 2 * filter_size, *hashes = buckets + bucket_count;
  for (uint32_t i = bucket_count ? buckets[hash % bucket_count] : 0; i; i++) {
    if ((hashes[i - first_hashed] | 1) == (hash | 1) && defines(table, i, name))
      return i;
    if (hashes[i - first_hashed] & 1) // the last of its bucket
      break;
  }
  return 0;
}

// The older kind of hash table is rare, and tells the number of symbols.
static uint32_t search_all(const uint32_t *words, struct symbol_table table, const char *name) {
  for (uint32_t i = 1; words && i < words[1]; i++)
    if (defines(table, i, name))
      return i;
  return 0;
}

static void *address_in(const struct link_map *object, const char *name) {
  struct symbol_table table = {dynamic_table(object, DT_SYMTAB), dynamic_table(object, DT_STRTAB)};
  const uint32_t *gnu_hash = dynamic_table(object, DT_GNU_HASH);
  if (!table.symbols || !table.names)
    return NULL;
  uint32_t index = gnu_hash ? search_gnu_hash(gnu_hash, table, name)
                            : search_all(dynamic_table(object, DT_HASH), table, name);
  if (!index)
    return NULL;
  uint64_t address = object->l_addr + table.symbols[index].st_value;
  if (ELF64_ST_TYPE(table.symbols[index].st_info) == STT_GNU_IFUNC)
    return ((void *(*)(uint64_t))address)(0);
  return (void *)address;
}

// The first definition of the function NAME in FROM or an object behind it.
static struct definition find_definition(const struct link_map *from, const char *name) {
  for (; from; from = from->l_next) {
    void *address = address_in(from, name);
    if (address)
      return (struct definition){from, address};
  }
  return (struct definition){NULL, NULL};
}
