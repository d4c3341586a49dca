// SPDX-License-Identifier: MIT
#ifndef HUGEALIGN_ELF_FACTS_H
#define HUGEALIGN_ELF_FACTS_H

// What notes, sections and the dynamic table say about a file.

#include "file.h"
#include "runtime/plan/embedding.h"
#include "runtime/plan/options.h"

#define PADDING_SECTION "zz.hugealign.pad"
#define STUB_SECTION ".hugealign.stub"

struct note {
  uint64_t offset; // of its contents in the file
  const void *contents;
  size_t size;
};

bool find_note(const struct elf_file *file, const char *owner, uint32_t type, struct note *note);

struct stub {
  bool present;            // and able to run
  bool is_manual;          // it waits for hugealign_apply(), and ignores HUGEALIGN
  bool starts_by_itself;   // both are false for a linked stub of release 0.1, which does not tell
  const char *options;     // null if there is no stub, or its note is of an unknown version
  uint64_t options_offset; // in the file
  const char *names;       // of the words that it knows, as in OPTION_NAMES; null without a stub
  bool has_heap;           // the code behind the word "heap" is linked in
  struct range hot;        // of a file that was linked in order, with or without a stub

  // Of a stub that hugealign-patch embedded. It cannot run if another tool has shifted it since.
  bool is_embedded;
  struct embedding embedding;
  uint64_t embedding_offset, shift;
};

struct stub find_stub(const struct elf_file *file);

bool embeds_hot_range(const struct stub *stub);

// The options that apply to the file with STUB, which may be absent: the defaults of that stub's
// release, or of our library if it IS_PRELOADED; then the built-in options; then WORDS, or null.
struct options options_of(const struct stub *stub, bool is_preloaded, const char *words);

// Whether the stub takes WORD, such as "no-hot" or "budget=5", without a complaint about its name.
// A file without a stub takes any.
bool stub_knows_word(const struct stub *stub, const char *word);

// The first of OPTIONS, which may be null, that the stub does not know. Null if it knows all.
const char *word_unknown_to(const struct stub *stub, const char *options);

// Only what the option grammar heeds of TYPED: in lower case, and without blanks and quotes.
const char *plain_options(const char *typed);

// The entries before DT_NULL, and how many there is room for.
struct dynamic_table {
  Elf_Data *data;
  uint64_t offset; // in the file
  size_t count, capacity;
};

struct dynamic_table read_dynamic(const struct elf_file *file);

// The index of the first entry with TAG, or -1. VALUE gets its value, or 0.
int find_dynamic(const struct dynamic_table *table, int64_t tag, uint64_t *value);

bool has_text_relocations(const struct elf_file *file);

// As opposed to a shared library.
bool is_program(const struct elf_file *file);

// The string of the dynamic entry at INDEX, or "".
const char *dynamic_string(const struct elf_file *file, int index);

// Whether a name in DT_NEEDED MATCHES.
bool needs_library(const struct elf_file *file, bool (*matches)(const char *name));

bool is_musl_name(const char *name);
bool uses_musl(const struct elf_file *file);

// The path in PT_INTERP, or null.
const char *interpreter_of(const struct elf_file *file);

// "bfd", "gold", "lld", "mold" or "go". Null if the file does not tell.
const char *linker_of(const struct elf_file *file);

// The page size that the file's padding was linked for. 0 if it has none, or only a patch's.
uint64_t linked_page_size(const struct elf_file *file);

// The executable bytes, less our padding where section headers show it.
uint64_t unpadded_code_bytes(const struct elf_file *file);

#endif
