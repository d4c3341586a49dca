// SPDX-License-Identifier: MIT
//
// Each of these symbols has another name after an edit elsewhere, or in the next version:
//
//   symbol                                  stable name
//   parse.llvm.4718209341                   parse
//   parse.constprop.0.isra.0                parse
//   parse.part.0.cold                       parse.cold
//   _ZN3app5parse17h05af221e174051e9E       _ZN3app5parse17h*        Rust, legacy mangling
//   _RNvMs1_Cs9ltgdHTiPiY_3appNtB5_1P3new   _RNvM*Cs*_3appNtB?_1P3new*    Rust, v0 mangling
//
// Rust's names become patterns, because a linker must find them again before anyone knows the hash.

#include "functions.h"
#include "lib/base/text.h"
#include <stdlib.h>
#include <string.h>

#define DIGITS "0123456789"
#define BASE_62 DIGITS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"

// Cuts ENDING off NAME, unless nothing would be left.
static bool cut_ending(char *name, const char *ending) {
  size_t length = strlen(name), size = strlen(ending);
  if (length <= size || strcmp(name + length - size, ending) != 0)
    return false;
  name[length - size] = '\0';
  return true;
}

// ENDINGS ends with a null.
static bool cut_any_ending(char *name, const char *const *endings) {
  while (*endings && !cut_ending(name, *endings))
    endings++;
  return *endings;
}

static bool cut_number(char *name, unsigned long *number) {
  char *dot = strrchr(name, '.');
  if (!dot || dot == name || !dot[1] || dot[1 + strspn(dot + 1, DIGITS)])
    return false;
  *number = strtoul(dot + 1, NULL, 10);
  *dot = '\0';
  return true;
}

struct suffixes {
  unsigned clones, others;
  unsigned long highest_clone;
  bool is_cold_part, is_promoted;
};

static bool cut_suffix(char *name, struct suffixes *found) {
  static const char *const of_clones[] = {".constprop", ".isra", ".lto_priv", ".part", NULL};
  static const char *const numbered[] = {".__uniq", ".specialized", NULL};
  static const char *const unnumbered[] = {".argelim", ".argprom", ".retelim", NULL};
  unsigned long number = 0;
  bool has_number = cut_number(name, &number);
  if (cut_ending(name, ".cold")) {
    found->is_cold_part = true;
    found->others += has_number;
  } else if (has_number && cut_any_ending(name, of_clones)) {
    found->clones++;
    found->highest_clone = max_u64(found->highest_clone, number);
  } else if (has_number && cut_ending(name, ".llvm")) {
    found->is_promoted = true;
    found->others++;
  } else if (cut_any_ending(name, has_number ? numbered : unnumbered) || has_number) {
    found->others++;
  } else {
    return cut_ending(name, ".localalias"); // a second name, which no section has
  }
  return true;
}

// order.sh spells out more suffixes of clones than these, so that there is room for change.
static enum suffix kind_of(const struct suffixes *found) {
  if (found->others || found->clones > 2 || found->highest_clone > (found->clones == 1 ? 7 : 0))
    return SUFFIX_ANY;
  return found->clones ? SUFFIX_OF_CLONE : SUFFIX_NONE;
}

// _ZN, the path, 17h, 16 hexadecimal digits, and E.
static bool replace_legacy_hash(char *name) {
  const size_t digits = 16, ending = strlen("17h") + digits + strlen("E");
  size_t length = strlen(name);
  if (length <= ending || strncmp(name, "_ZN", 3) != 0 || name[length - 1] != 'E')
    return false;
  char *hash = name + length - digits - 1;
  if (strncmp(hash - 3, "17h", 3) != 0 || strspn(hash, DIGITS "abcdef") != digits)
    return false;
  memcpy(hash, "*", 2);
  return true;
}

// The length of TAG, FEWEST to MOST digits of base 62, and _, if TEXT starts so. Otherwise 0.
static size_t tagged_number(const char *text, const char *tag, size_t fewest, size_t most) {
  size_t start = strlen(tag);
  if (strncmp(text, tag, start) != 0)
    return 0;
  size_t digits = 0;
  while (digits <= most && text[start + digits] && strchr(BASE_62, text[start + digits]))
    digits++;
  return digits >= fewest && digits <= most && text[start + digits] == '_' ? start + digits + 1 : 0;
}

// Three things vary: a crate's hash, the number of an impl block in its module, and with their
// lengths, the references to earlier parts of the name. Those get ? and not *, since lld before 17
// takes exponential time over many stars. An identifier that looks like one of the three only makes
// the pattern a little wider, so this needs no parser.
static const char *without_v0_hashes(const char *name) {
  char *pattern = scoped(malloc(2 * strlen(name) + 2)), *end = pattern;
  while (*name) {
    size_t length;
    if ((length = tagged_number(name, "Cs", 7, 11))) {
      end = stpcpy(end, "Cs*_");
    } else if ((length = tagged_number(name, "B", 1, 2))) {
      end = stpcpy(end, length == strlen("B0_") ? "B?_" : "B??_");
    } else if (strncmp(name, "NvM", 3) == 0 || strncmp(name, "NvX", 3) == 0) {
      end = stpcpy(mempcpy(end, name, 3), "*");
      length = 3 + tagged_number(name + 3, "s", 0, 2);
    } else {
      *end++ = *name;
      length = 1;
    }
    name += length;
  }
  memcpy(end, "*", 2); // for any suffix
  return pattern;
}

static bool is_v0(const char *name) {
  if (strncmp(name, "_R", 2) != 0)
    return false;
  while (*name && !tagged_number(name, "Cs", 7, 11))
    name++;
  return *name;
}

struct stable_name stable_name_of(const char *symbol) {
  char *stem = copy_text(symbol);
  // A star would match other names, and the rest would not come back from a line of a list.
  for (char *special = stem; (special = strpbrk(special, "*# \t\r\n"));)
    *special = '?';
  struct suffixes found = {0};
  while (cut_suffix(stem, &found))
    continue;

  struct stable_name name = {stem, kind_of(&found), found.is_promoted, found.is_cold_part, false};
  if (is_v0(stem))
    name.text = without_v0_hashes(stem);
  name.is_rust = name.text != stem || replace_legacy_hash(stem);
  if (name.is_rust)
    name.suffix = SUFFIX_NONE; // the last star stands for it
  if (name.is_cold_part)
    name.text = format("%s.cold", name.text);
  return name;
}
