// SPDX-License-Identifier: MIT
//
// The remedy for each rule, for the linker that made the file. What follows the last ": " in a
// layout fix can be pasted as it is.

#include "lib/base/text.h"
#include "lib/cli/arguments.h"
#include "lib/cli/recipe.h"
#include "rules.h"

#include <string.h>

static const char *patch_command(const struct verdict *v, const char *arguments) {
  return format("hugealign-patch%s%s --in-place %s", arguments,
                page_size_words(v->policy->page_size), path_word(v->path));
}

static const char *flags_command(const char *linker, const char *arguments) {
  return format("$(hugealign-flags%s%s)", arguments,
                linker ? format(" -- cc -fuse-ld=%s", linker) : "");
}

static const char *relink(const struct verdict *v, const char *linker) {
  // gold packs data right behind the code in the file, so there flags without padding do not pass.
  if (!linker || strcmp(linker, "gold") == 0)
    return format("link with: %s", flags_command(linker, " --no-stub"));
  return format("link (%s) with: %s", linker,
                recipe_flags(find_recipe(linker), v->policy->page_size));
}

const char *fix_for(const struct verdict *v, enum rule rule) {
  const char *linker = linker_of(v->file);
  bool can_relink = !linker || find_recipe(linker);
  switch (rule) {
  case RULE_LOAD_ALIGN:
  case RULE_TEXT_START:
  case RULE_TEXT_TAIL:
    if (can_relink && find_section(v->file, STUB_SECTION))
      return format("gate a patched file with --min-coverage, or %s", relink(v, linker));
    return can_relink ? relink(v, linker)
                      : format("gate with --min-coverage, after: %s", patch_command(v, ""));
  case RULE_MIN_COVERAGE:
    if (!v->widen && v->prediction.aligned.by_kind[WINDOW_MIXED])
      return format("relink, or let read-only data become executable: %s",
                    patch_command(v, " --widen"));
    if (!v->prediction.address_is_certain)
      return format("relink, or run: %s", patch_command(v, v->widen ? " --widen" : ""));
    return can_relink ? relink(v, linker) : "lower --min-coverage: this layout allows no more";
  case RULE_CONGRUENCE:
  case RULE_MIXED_ALIGN:
    return format("drop the step that edits p_align, and run: %s", patch_command(v, " --no-stub"));
  case RULE_RELRO:
    return "remove -Wl,-z,common-page-size from the link, or override it with: "
           "-Wl,-z,common-page-size=0x1000";
  case RULE_TEXTREL:
    return "compile with -fPIC; to have the linker name the objects that lack it, link with: "
           "-Wl,-z,text";
  case RULE_NO_STUB:
    return can_relink
               ? format("use dependency('hugealign'), or link with: %s", flags_command(linker, ""))
               : format("run: %s", patch_command(v, ""));
  default:
    return "give the hugealign dependency or flags to large programs only, never to a whole "
           "project";
  }
}
