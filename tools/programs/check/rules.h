// SPDX-License-Identifier: MIT
#ifndef HUGEALIGN_CHECK_RULES_H
#define HUGEALIGN_CHECK_RULES_H

#include "lib/elf/facts.h"
#include "lib/elf/predict.h"
#include "order.h"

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

enum rule {
#define AS_CONSTANT(constant, ...) constant,
  FOR_EACH_RULE(AS_CONSTANT)
#undef AS_CONSTANT
};

#define AS_ONE_MORE(...) +1 // NOLINT(bugprone-macro-parentheses)
enum { RULE_COUNT = 0 FOR_EACH_RULE(AS_ONE_MORE) };
#undef AS_ONE_MORE

extern const char *const rule_names[RULE_COUNT];

// What a project asked its build for.
enum form { FORM_STUB, FORM_LAYOUT, FORM_MANUAL, FORM_ANY };

struct policy {
  uint64_t page_size;
  double min_coverage; // in percent; negative to apply the three layout rules instead
  enum form form;
  const char *options;     // that the file must have; may be null
  struct order_list order; // empty unless it is to be checked
  bool widen, require_stub, fatal_warnings;
  bool ignored[RULE_COUNT];
};

struct finding {
  enum rule rule;
  enum severity severity;
  const char *message, *fix;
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
  struct finding *findings;
  size_t finding_count;
  bool ok;
};

static inline const char *severity_name(const struct finding *finding) {
  return finding->severity == ERROR ? "error" : "warning";
}

// Applies all rules for LARGE_FILES, and else only those for ANY_SIZE.
struct verdict judge(const char *path, const struct elf_file *file, const struct policy *policy,
                     enum rule_scope scope);
void free_verdict(struct verdict *verdict);

// What to do about a finding.
const char *fix_for(const struct verdict *verdict, enum rule rule);

#endif
