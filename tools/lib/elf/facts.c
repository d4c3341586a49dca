// SPDX-License-Identifier: MIT

#include "facts.h"

#include "lib/base/text.h"
#include "runtime/plan/note.h"
#include "runtime/plan/words.h"

#include <endian.h>
#include <limits.h>
#include <string.h>

// Linkers put DT_NEEDED first, and no real file has this many.
#define MAX_NEEDED 1024

static bool find_note_in(Elf_Data *data, uint64_t offset, const char *owner, uint32_t type,
                         struct note *note) {
  GElf_Nhdr header;
  size_t name_at, contents_at;
  for (size_t at = 0; data && (at = gelf_getnote(data, at, &header, &name_at, &contents_at));) {
    const char *bytes = data->d_buf;
    if (header.n_type == type && header.n_namesz > strlen(owner) &&
        memcmp(bytes + name_at, owner, strlen(owner) + 1) == 0) {
      *note = (struct note){offset + contents_at, bytes + contents_at, header.n_descsz};
      return true;
    }
  }
  return false;
}

bool find_note(const struct elf_file *file, const char *owner, uint32_t type, struct note *note) {
  // p_align cannot be trusted: mold puts notes that align to 4 into a segment that says 8.
  static const Elf_Type alignments[] = {ELF_T_NHDR, ELF_T_NHDR8};
  for (size_t i = 0; i < file->phdr_count; i++) {
    const GElf_Phdr *p = &file->phdrs[i];
    for (size_t j = 0; p->p_type == PT_NOTE && j < COUNT_OF(alignments); j++)
      if (find_note_in(read_table(file, p->p_offset, p->p_filesz, alignments[j]), p->p_offset,
                       owner, type, note))
        return true;
  }
  return false;
}

// An embedded stub starts the segment that has its note, and knows how far behind it that is.
static void find_embedding(const struct elf_file *file, struct stub *stub) {
  for (const GElf_Phdr *p = file->phdrs; p < file->phdrs + file->phdr_count; p++) {
    Elf_Data *head =
        is_code(p) && range_has(range_at(p->p_offset, p->p_filesz), stub->options_offset)
            ? read_table(file, p->p_offset, sizeof stub->embedding, ELF_T_BYTE)
            : NULL;
    if (!head)
      continue;
    memcpy(&stub->embedding, head->d_buf, sizeof stub->embedding);
    uint64_t own_address = le64toh(stub->embedding.own_address);
    stub->is_embedded = le64toh(stub->embedding.options_address) - own_address ==
                        stub->options_offset - p->p_offset;
    stub->embedding_offset = p->p_offset;
    stub->shift = stub->is_embedded ? p->p_vaddr - own_address : 0;
  }
}

// Releases 0.1 and 0.2 did not record their words. They differ in one, and in their records.
#define NAMES_OF_0_1 ",file,copy,hugetlb,off,require,force,widen,libs,log,budget,"

struct stub find_stub(const struct elf_file *file) {
  struct stub stub = {0};
  struct stub_facts facts = {0};
  for (size_t i = 0; i < file->phdr_count; i++) {
    const GElf_Phdr *p = &file->phdrs[i];
    Elf_Data *notes =
        p->p_type == PT_NOTE ? read_table(file, p->p_offset, p->p_filesz, ELF_T_BYTE) : NULL;
    if (!notes)
      continue;
    read_stub_notes(notes->d_buf, notes->d_size, &facts);
    if (facts.hot_note && !stub.hot.end && file->ehdr.e_ident[EI_DATA] == ELFDATA2LSB) {
      struct hot_note note;
      memcpy(&note, facts.hot_note, sizeof note);
      stub.hot =
          intersect(hot_range_of(&note, p->p_vaddr + (facts.hot_note - (const char *)notes->d_buf)),
                    range_at(0, INT64_MAX));
      stub.hot = range_size(stub.hot) ? stub.hot : range_at(0, 0);
      facts.hot_note = NULL;
    }
    if (facts.options && !stub.options) {
      stub.options = format("%.*s", NOTE_OPTIONS_SIZE - 1, facts.options);
      stub.options_offset = p->p_offset + (facts.options - (const char *)notes->d_buf);
    }
  }
  if (stub.options)
    find_embedding(file, &stub);
  bool is_0_2 = stub.is_embedded ? embeds_hot_range(&stub) : facts.constructor_is_marked;
  if (facts.names)
    stub.names = copy_text(facts.names);
  else if (facts.present)
    stub.names = is_0_2 ? NAMES_OF_0_1 "hot," : NAMES_OF_0_1;
  stub.has_heap = facts.has_heap_note;
  stub.present = facts.present && !stub.shift;
  stub.is_manual = is_manual_form(&facts);
  stub.starts_by_itself = facts.has_constructor_note || stub.is_embedded;
  return stub;
}

// Release 0.1 has its code where that member is now.
bool embeds_hot_range(const struct stub *stub) {
  return le32toh(stub->embedding.program_entry) >= sizeof stub->embedding;
}

bool stub_knows_word(const struct stub *stub, const char *word) {
  const char *plain = plain_options(word), *cleared = after_prefix(plain, "no-");
  const char *name = cleared ? cleared : plain;
  return !stub->names || !*name ||
         strstr(stub->names, format(",%.*s,", (int)strcspn(name, "="), name));
}

// Up to release 0.3 the default was file,copy. The word "shared" came with the change.
struct options options_of(const struct stub *stub, bool is_preloaded, const char *words) {
  bool copies = is_preloaded || !stub_knows_word(stub, "shared");
  struct options options = options_from(copies ? PRELOAD_METHODS : NULL);
  parse_options(&options, stub->options, NULL);
  parse_options(&options, words, NULL);
  return options;
}

const char *word_unknown_to(const struct stub *stub, const char *options) {
  char *rest = options ? copy_text(options) : NULL;
  for (const char *word; (word = strsep(&rest, ","));)
    if (!stub_knows_word(stub, word))
      return plain_options(word);
  return NULL;
}

const char *plain_options(const char *typed) {
  char *words = copy_text(typed), *end = words;
  for (; *typed; typed++)
    if (!is_filler(*typed))
      *end++ = lower_case(*typed);
  *end = '\0';
  return words;
}

struct dynamic_table read_dynamic(const struct elf_file *file) {
  struct dynamic_table table = {0};
  const GElf_Phdr *p = find_segment(file, PT_DYNAMIC);
  if (p && (table.data = file->dynamic)) {
    table.offset = p->p_offset;
    table.capacity = p->p_filesz / gelf_fsize(file->elf, ELF_T_DYN, 1, EV_CURRENT);
  }
  GElf_Dyn entry;
  while (table.count < table.capacity && gelf_getdyn(table.data, (int)table.count, &entry) &&
         entry.d_tag != DT_NULL)
    table.count++;
  return table;
}

int find_dynamic(const struct dynamic_table *table, int64_t tag, uint64_t *value) {
  GElf_Dyn entry;
  for (int i = 0; i < (int)table->count; i++) {
    if (gelf_getdyn(table->data, i, &entry) && entry.d_tag == tag) {
      *value = entry.d_un.d_val;
      return i;
    }
  }
  *value = 0;
  return -1;
}

bool has_text_relocations(const struct elf_file *file) {
  struct dynamic_table table = read_dynamic(file);
  uint64_t value;
  return find_dynamic(&table, DT_TEXTREL, &value) >= 0 ||
         (find_dynamic(&table, DT_FLAGS, &value) >= 0 && value & DF_TEXTREL);
}

// Linkers give DT_DEBUG to programs alone. libc.so.6 has an interpreter, but also a name.
bool is_program(const struct elf_file *file) {
  struct dynamic_table table = read_dynamic(file);
  uint64_t value;
  return file->ehdr.e_type == ET_EXEC || find_dynamic(&table, DT_DEBUG, &value) >= 0 ||
         (find_dynamic(&table, DT_FLAGS_1, &value) >= 0 && value & DF_1_PIE) ||
         (find_segment(file, PT_INTERP) && find_dynamic(&table, DT_SONAME, &value) < 0);
}

const char *dynamic_string(const struct elf_file *file, int index) {
  struct dynamic_table table = read_dynamic(file);
  uint64_t address;
  GElf_Dyn entry;
  if (index < 0 || find_dynamic(&table, DT_STRTAB, &address) < 0 ||
      !gelf_getdyn(table.data, index, &entry))
    return "";
  address += entry.d_un.d_val;
  const GElf_Phdr *p = load_at(file, address);
  if (!p)
    return "";
  uint64_t at = address - p->p_vaddr;
  Elf_Data *text =
      read_table(file, p->p_offset + at, min_u64(p->p_filesz - at, NAME_MAX), ELF_T_BYTE);
  return text ? format("%.*s", (int)text->d_size, (const char *)text->d_buf) : "";
}

bool is_musl_name(const char *name) {
  return strcmp(name, "libc.so") == 0 || strstr(name, "libc.musl-");
}

bool needs_library(const struct elf_file *file, bool (*matches)(const char *name)) {
  struct dynamic_table table = read_dynamic(file);
  GElf_Dyn entry;
  for (int i = 0; i < (int)min_u64(table.count, MAX_NEEDED); i++)
    if (gelf_getdyn(table.data, i, &entry) && entry.d_tag == DT_NEEDED &&
        matches(dynamic_string(file, i)))
      return true;
  return false;
}

bool uses_musl(const struct elf_file *file) {
  return needs_library(file, is_musl_name);
}

const char *interpreter_of(const struct elf_file *file) {
  const GElf_Phdr *p = find_segment(file, PT_INTERP);
  Elf_Data *path = p ? read_table(file, p->p_offset, p->p_filesz, ELF_T_BYTE) : NULL;
  return path ? format("%.*s", (int)path->d_size, (const char *)path->d_buf) : NULL;
}

const char *linker_of(const struct elf_file *file) {
  if (find_section(file, ".note.gnu.gold-version"))
    return "gold";
  const GElf_Shdr *section = find_section(file, ".comment");
  Elf_Data *comment =
      section ? read_table(file, section->sh_offset, section->sh_size, ELF_T_BYTE) : NULL;
  if (!comment)
    return find_section(file, ".note.go.buildid") ? "go" : NULL;
  // bfd is the one that does not sign its work.
  if (memmem(comment->d_buf, comment->d_size, "LLD ", 4))
    return "lld";
  if (memmem(comment->d_buf, comment->d_size, "mold ", 5))
    return "mold";
  return memmem(comment->d_buf, comment->d_size, "Linker: ", 8) ? NULL : "bfd";
}

uint64_t linked_page_size(const struct elf_file *file) {
  const GElf_Shdr *padding = find_section(file, PADDING_SECTION);
  return padding && is_page_size(padding->sh_addralign) ? padding->sh_addralign : 0;
}

uint64_t unpadded_code_bytes(const struct elf_file *file) {
  uint64_t in_segments = 0, in_sections = 0;
  for (size_t i = 0; i < file->phdr_count; i++)
    in_segments += is_code(&file->phdrs[i]) ? file->phdrs[i].p_filesz : 0;
  // A linker's padding is the gap before the section, so only the other sections tell its size.
  const GElf_Shdr *padding = find_section(file, PADDING_SECTION);
  for (size_t i = 0; i < file->shdr_count; i++)
    if (file->shdrs[i].sh_flags & SHF_EXECINSTR && &file->shdrs[i] != padding)
      in_sections += file->shdrs[i].sh_size;
  return padding ? min_u64(in_segments, in_sections) : in_segments;
}
