// SPDX-License-Identifier: MIT
//
// What goes into HUGEALIGN, which every stub in the command and its children reads.

#include "lib/base/text.h"
#include "plan.h"
#include <string.h>

// "require" is left out and not cancelled, which would also cancel what is built into a child. Only
// a static program's own stub can be told of it in no other way. "heap", "shared" and "pack" go to
// the library, together with any "no-" form that they override.
static bool is_for_the_launcher(const struct plan *plan, const char *word) {
  const char *plain = plain_options(word), *cleared = after_prefix(plain, "no-");
  struct options named = options_from(cleared ? cleared : plain);
  if (named.require && !cleared)
    return plan->code != CODE_PRELOAD || plan->library_enforces_require;
  return needs_heap_code(&named) &&
         (!cleared || (named.heap && plan->options.heap) ||
          (named.shared && plan->options.shared) || (named.pack && plan->options.pack));
}

void plan_words(struct plan *plan) {
  if (!plan->words)
    return;
  char *rest = copy_text(plan->words);
  plan->words = "";
  for (const char *word; (word = strsep(&rest, ","));)
    if (!is_for_the_launcher(plan, word))
      plan->words = joined(plan->words, ",", word);
}
