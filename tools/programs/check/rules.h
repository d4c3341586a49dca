// SPDX-License-Identifier: MIT
#ifndef HUGEALIGN_CHECK_RULES_H
#define HUGEALIGN_CHECK_RULES_H

#include "lib/elf/facts.h"
#include "lib/elf/predict.h"

enum rule {
  RULE_LOAD_ALIGN,
  RULE_TEXT_START,
  RULE_TEXT_TAIL,
  RULE_MIN_COVERAGE,
  RULE_CONGRUENCE,
  RULE_RELRO,
  RULE_TEXTREL,
  RULE_NO_STUB,
  RULE_MIXED_ALIGN, // warnings from here on
  RULE_SMALL_TEXT,
  RULE_COUNT
};

extern const char *const rule_names[RULE_COUNT];

struct policy {
  uint64_t page_size;
  double min_coverage; // in percent; negative to apply the three layout rules instead
  bool widen, require_stub;
  bool ignored[RULE_COUNT];
};

struct finding {
  enum rule rule;
  const char *message, *fix;
};

struct verdict {
  const char *path;
  const struct elf_file *file;
  const struct policy *policy;
  struct stub stub;
  bool widen;
  struct prediction prediction;
  struct finding *findings;
  size_t finding_count;
  bool ok;
};

static inline bool is_error(enum rule rule) {
  return rule < RULE_MIXED_ALIGN;
}
static inline const char *severity_of(enum rule rule) {
  return is_error(rule) ? "error" : "warning";
}

struct verdict judge(const char *path, const struct elf_file *file, const struct policy *policy);
void free_verdict(struct verdict *verdict);

// What to do about a finding.
const char *fix_for(const struct verdict *verdict, enum rule rule);

#endif
