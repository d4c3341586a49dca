// SPDX-License-Identifier: MIT
#ifndef HUGEALIGN_ELF_PREDICT_H
#define HUGEALIGN_ELF_PREDICT_H

// What the stub will find when a file is loaded.

#include "facts.h"

// The smallest base page of any system. A larger one only turns padded windows into code windows.
#define ASSUMED_BASE_PAGE 4096

struct prediction {
  struct image image;       // at the address that an aligning loader picks
  bool address_is_certain;  // the file is not position-independent, or asks for that address
  struct coverage aligned;  // for IMAGE
  struct coverage worst;    // at the worst address that a loader may pick
  uint64_t from_file_bytes; // of IMAGE's eligible code, what needs no copy
  uint64_t exposed_bytes;   // read-only data in IMAGE's mixed windows
};

// For the hot range alone, if the built-in options say so.
struct prediction predict_file(const struct elf_file *file, uint64_t page_size, bool widen);

// For all code of FILE as it would be with other headers.
struct prediction predict(const struct elf_file *file, const GElf_Ehdr *ehdr,
                          const GElf_Phdr *phdrs, uint64_t page_size, bool widen);

// What the file method can reach: nothing, unless the file is sure to load aligned.
uint64_t bytes_by_file(const struct prediction *prediction);
double share_by_file(const struct prediction *prediction);
const char *text_by_file(const struct prediction *prediction);

// The worst coverage, less what only a copy could make huge if the file's STUB will make none.
struct coverage coverage_by_stub(const struct prediction *prediction, const struct stub *stub);

double eligible_share(const struct coverage *coverage);
const char *eligible_text(const struct coverage *coverage); // as a percentage

// The largest p_align of a PT_LOAD, which is what loaders go by.
uint64_t load_alignment(const struct image *image);

const char *window_kind_name(enum window_kind kind);

#endif
