// SPDX-License-Identifier: MIT
#ifndef HUGEALIGN_CHECK_RULES_H
#define HUGEALIGN_CHECK_RULES_H

#include "lib/cli/order_list.h"
#include "lib/elf/predict.h"

enum severity { ERROR, WARNING };

// In a directory, a file with little code is skipped. If it has our padding or stub all the same,
// the rules for ANY_SIZE still apply.
enum rule_scope { LARGE_FILES, ANY_SIZE };

#define FOR_EACH_RULE(X)                                                                           \
  X(RULE_LOAD_ALIGN, "load-align", ERROR, LARGE_FILES)                                             \
  X(RULE_TEXT_START, "text-start", ERROR, LARGE_FILES)                                             \
  X(RULE_TEXT_TAIL, "text-tail", ERROR, LARGE_FILES)                                               \
  X(RULE_MIN_COVERAGE, "min-coverage", ERROR, LARGE_FILES)                                         \
  X(RULE_CONGRUENCE, "congruence", ERROR, LARGE_FILES)                                             \
  X(RULE_RELRO, "relro", ERROR, ANY_SIZE)                                                          \
  X(RULE_ADDRESS_ZERO, "address-zero", ERROR, ANY_SIZE)                                            \
  X(RULE_ENTRY, "entry", ERROR, ANY_SIZE)                                                          \
  X(RULE_TEXTREL, "textrel", ERROR, LARGE_FILES)                                                   \
  X(RULE_NO_STUB, "no-stub", ERROR, LARGE_FILES)                                                   \
  X(RULE_STALE_STUB, "stale-stub", ERROR, ANY_SIZE)                                                \
  X(RULE_WRONG_FORM, "wrong-form", ERROR, LARGE_FILES)                                             \
  X(RULE_BAD_OPTIONS, "bad-options", ERROR, LARGE_FILES)                                           \
  X(RULE_MISSING_OPTION, "missing-option", ERROR, LARGE_FILES)                                     \
  X(RULE_LOST_HEAP, "lost-heap", ERROR, ANY_SIZE)                                                  \
  X(RULE_ORDER, "order", ERROR, LARGE_FILES)                                                       \
  X(RULE_STALE_ORDER, "stale-order", WARNING, LARGE_FILES)                                         \
  X(RULE_IDLE_HEAP, "idle-heap", WARNING, ANY_SIZE)                                                \
  X(RULE_MIXED_ALIGN, "mixed-align", WARNING, LARGE_FILES)                                         \
  X(RULE_SMALL_TEXT, "small-text", WARNING, ANY_SIZE)

#define AS_RULE(constant, ...) constant,
enum rule { FOR_EACH_RULE(AS_RULE) RULE_COUNT };

extern const char *const rule_names[RULE_COUNT];

// What a project asked its build for.
enum form { FORM_STUB, FORM_LAYOUT, FORM_MANUAL, FORM_ANY };

struct policy {
  uint64_t page_size;
  double min_coverage; // in percent; negative to apply the three layout rules instead
  enum form form;
  const char *options;    // that the file must have; may be null
  const char *order_path; // of the list that is to be checked, or null
  struct order_entries order;
  int widen, require_stub, fatal_warnings; // set by getopt
  bool ignored[RULE_COUNT];
};

struct finding {
  enum rule rule;
  enum severity severity;
  const char *message, *fix;
};

// Some of a list's entries.
struct tally {
  size_t names, bare_names;
  uint64_t share;
};

// Whether the functions of a list that hugealign-order wrote are in a file, and lie together.
struct order_facts {
  bool has_symbols, has_hot_range, is_rust;
  struct tally listed, gone;
  struct tally outside;               // still there, but not in the hot range
  size_t renamed_by_compiler;         // bare names that are gone only for a new hash or suffix
  uint64_t listed_bytes, other_bytes; // of functions in the shortest stretch with nearly all listed
};

struct verdict {
  const char *path;
  const struct elf_file *file;
  const struct policy *policy;
  struct stub stub;
  bool widen;
  enum rule_scope scope;
  struct prediction prediction;
  struct order_facts order; // all zero without a list
  struct finding *findings; // belongs to the innermost scope
  size_t finding_count;
  bool ok;
};

static inline const char *severity_name(const struct finding *finding) {
  return finding->severity == ERROR ? "error" : "warning";
}

// Applies all rules for LARGE_FILES, and else only those for ANY_SIZE.
struct verdict judge(const char *path, const struct elf_file *file, const struct policy *policy,
                     enum rule_scope scope);

// What to do about a finding.
const char *fix_for(const struct verdict *verdict, enum rule rule);

struct order_facts examine_order(const struct elf_file *file, const struct order_entries *list);

// The messages of the rules order and stale-order, or null where the rule holds.
const char *disorder_text(const struct order_facts *facts);
const char *staleness_text(const struct order_facts *facts);

// What to do about each. LINKER may be null.
const char *fix_for_disorder(const struct order_facts *facts, const char *list_path,
                             const char *linker);
const char *fix_for_staleness(const struct order_facts *facts);

// "2 of the 40 listed functions are gone, with about 62% of the samples", and how much of the rest
// is outside the hot range. Empty if there is no list, or no symbol.
const char *decay_text(const struct order_facts *facts);

#endif
