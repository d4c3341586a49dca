// SPDX-License-Identifier: 0BSD
//
// Wrapping a function without defining its name, by rewriting the slots that the loader has filled
// for it. A program that defined malloc would lose its own allocator in the link: --as-needed drops
// libjemalloc.so, and nothing pulls in a member of libjemalloc.a.

#include <sys/auxv.h>

struct rebinding {
  const char *name;
  void *from, *to;
};

struct rebinder {
  const struct rebinding *rebindings;
  size_t count;
  struct link_map object;
  struct range image, writable, read_only_now;
};

static void write_slot(const struct rebinder *rebinder, void **slot, void *value) {
  uint64_t base_page = getauxval(AT_PAGESZ);
  struct range page = range_at(align_down((uintptr_t)slot, base_page), base_page);
  bool is_protected = range_covers(rebinder->read_only_now, page);
  if (is_protected && sys_mprotect(page, PROT_READ | PROT_WRITE))
    return;
  __atomic_store_n(slot, value, __ATOMIC_RELEASE);
  if (is_protected)
    sys_mprotect(page, PROT_READ);
}

// A slot of the PLT that is still to be bound points into its own object.
static void rebind_slot(const struct rebinder *rebinder, void **slot, const char *name,
                        bool may_be_unbound) {
  for (size_t i = 0; i < rebinder->count; i++) {
    const struct rebinding *wanted = &rebinder->rebindings[i];
    bool is_unbound = may_be_unbound && range_has(rebinder->image, (uintptr_t)*slot);
    if (wanted->from && (*slot == wanted->from || is_unbound) && is_same_name(name, wanted->name))
      write_slot(rebinder, slot, wanted->to);
  }
}

static void rebind_table(const struct rebinder *rebinder, int64_t table_tag, int64_t size_tag) {
  const struct link_map *object = &rebinder->object;
  const Elf64_Rela *table = dynamic_table(object, table_tag);
  const Elf64_Sym *symbols = dynamic_table(object, DT_SYMTAB);
  const char *names = dynamic_table(object, DT_STRTAB);
  size_t count = table && symbols ? dynamic_value(object, size_tag) / sizeof *table : 0;
  // A large program starts the table with a million entries that name no symbol.
  for (size_t i = table_tag == DT_RELA ? dynamic_value(object, DT_RELACOUNT) : 0; i < count; i++) {
    uint64_t slot = object->l_addr + table[i].r_offset, symbol = ELF64_R_SYM(table[i].r_info);
    if (symbol && slot % sizeof(void *) == 0 && range_has(rebinder->writable, slot))
      rebind_slot(rebinder, (void **)slot, names + symbols[symbol].st_name, table_tag == DT_JMPREL);
  }
}

static int rebind_object(struct dl_phdr_info *info, size_t size, void *data) {
  (void)size;
  struct rebinder rebinder = *(struct rebinder *)data;
  rebinder.object.l_addr = info->dlpi_addr;
  for (const Elf64_Phdr *p = info->dlpi_phdr; p < info->dlpi_phdr + info->dlpi_phnum; p++) {
    struct range range = range_at(info->dlpi_addr + p->p_vaddr, p->p_memsz);
    if (p->p_type == PT_DYNAMIC)
      rebinder.object.l_ld = (Elf64_Dyn *)range.start;
    if (p->p_type == PT_LOAD)
      rebinder.image = range_around(rebinder.image, range);
    if (p->p_type == PT_LOAD && p->p_flags & PF_W)
      rebinder.writable = range_around(rebinder.writable, range);
    if (p->p_type == PT_GNU_RELRO) // rounded as the loader does
      rebinder.read_only_now = (struct range){align_down(range.start, getauxval(AT_PAGESZ)),
                                              align_down(range.end, getauxval(AT_PAGESZ))};
  }
  rebind_table(&rebinder, DT_RELA, DT_RELASZ);
  rebind_table(&rebinder, DT_JMPREL, DT_PLTRELSZ);
  return 0;
}

// Makes the objects that are loaded call TO in place of FROM.
static void rebind(const struct rebinding *rebindings, size_t count) {
  dl_iterate_phdr(rebind_object, &(struct rebinder){.rebindings = rebindings, .count = count});
}
