// SPDX-License-Identifier: MIT
//
// The remedy for each rule, for the linker that made the file. What follows the last ": " can be
// pasted as it is. Plain arguments go into any build system. A command between backquotes goes into
// a shell or a Makefile, where $(...) would mean something else; meson and CMake then get their
// own.

#include "lib/base/text.h"
#include "lib/cli/arguments.h"
#include "lib/cli/recipe.h"
#include "rules.h"
#include <inttypes.h>
#include <string.h>

static const char *patch_command(const struct verdict *v, const char *arguments) {
  return format("hugealign-patch%s%s --in-place %s", arguments,
                page_size_words(v->policy->page_size), path_word(v->path));
}

static bool is_fixed(const struct verdict *v) {
  return v->file->ehdr.e_type == ET_EXEC;
}

// As meson names it, for those that needs_base_flag() tells from the rest.
static const char *cpu_of(const struct elf_file *file) {
  uint16_t machine = file->ehdr.e_machine;
  return machine == EM_X86_64 ? "x86_64" : machine == EM_AARCH64 ? "aarch64" : "other";
}

// How to ask for each form.
static const struct {
  const char *dependency, *cmake_words, *flags_words;
} forms[] = {
    [FORM_STUB] = {"hugealign", "", ""},
    [FORM_LAYOUT] = {"hugealign-layout", " LAYOUT", " --no-stub"},
    [FORM_MANUAL] = {"hugealign-manual", " MANUAL", " --manual"},
};

static enum form wanted_form(const struct verdict *v) {
  if (v->policy->form != FORM_ANY)
    return v->policy->form;
  if (v->stub.is_manual)
    return FORM_MANUAL;
  return v->policy->require_stub || v->policy->options || v->stub.present ? FORM_STUB : FORM_LAYOUT;
}

// The options that were asked for, or else the file's own, so that our advice loses none.
static const char *options_to_keep(const struct verdict *v, bool may_say_heap) {
  if (v->policy->options && may_say_heap)
    return v->policy->options;
  const struct stub *stub = &v->stub;
  const char *kept = "";
  char *rest = stub->options ? copy_text(plain_options(stub->options)) : NULL;
  for (const char *word; (word = strsep(&rest, ","));) {
    struct options options = DEFAULT_OPTIONS;
    if (parse_options(&options, word, NULL) && stub_knows_word(stub, word) &&
        (may_say_heap || !needs_heap_code(&options)))
      kept = joined(kept, ",", word);
  }
  return *kept ? kept : "file";
}

// The patcher cannot add the code for heap, shared and pack.
static const char *patch_options(const struct verdict *v) {
  return patch_command(v, format(" --options %s", options_to_keep(v, v->stub.has_heap)));
}

// The whole recipe, in place of any that the link has now.
static const char *use_hugealign(const struct verdict *v, const char *linker) {
  enum form form = wanted_form(v);
  const char *size = page_size_words(v->policy->page_size);
  const char *options = options_to_keep(v, true);
  const char *meson = "", *cmake = forms[form].cmake_words, *flags = forms[form].flags_words;
  const char *compiler = is_fixed(v) ? " -no-pie" : "";
  if (form != FORM_LAYOUT) {
    meson = format(" -Dhugealign:options=%s", options);
    cmake = format("%s OPTIONS %s", cmake, options);
    flags = format("%s --options %s", flags, options);
  }
  if (linker) {
    meson = format("%s -Dhugealign:linker=%s", meson, linker);
    cmake = format("%s LINKER %s", cmake, linker);
    compiler = format(" -fuse-ld=%s%s", linker, compiler);
  }
  if (*size) {
    meson = format("%s -Dhugealign:page_size=%#" PRIx64, meson, v->policy->page_size);
    cmake = format("%s PAGE_SIZE %#" PRIx64, cmake, v->policy->page_size);
  }
  return format("in meson, use dependency('%s', fallback: 'hugealign')%s%s; in CMake, "
                "hugealign_target(NAME%s); in a shell or Makefile, link with: "
                "`hugealign-flags%s%s -- cc%s`",
                forms[form].dependency, *meson ? " with" : "", meson, cmake, flags, size, compiler);
}

static const char *relink(const struct verdict *v, const char *linker) {
  // gold packs data right behind the code in the file, so there flags without padding do not pass.
  // And flags that hugealign gave the link would override ours.
  if (!linker || strcmp(linker, "gold") == 0 || linked_page_size(v->file) ||
      (wanted_form(v) != FORM_LAYOUT && !v->stub.present))
    return use_hugealign(v, linker);
  const struct recipe *recipe = find_recipe(linker);
  uint64_t size = v->policy->page_size;
  bool needs_base = is_fixed(v) && needs_base_flag(cpu_of(v->file), size);
  return format("link (%s) with: %s", linker,
                joined(layout_flags(recipe, size), " ", needs_base ? base_flag(recipe, size) : ""));
}

static const char *fix_layout(const struct verdict *v, const char *linker, bool can_relink) {
  struct coverage coverage = coverage_by_stub(&v->prediction, &v->stub), *worst = &coverage;
  if (find_section(v->file, ".note.bolt_info") && linked_page_size(v->file) &&
      v->prediction.address_is_certain)
    return format(
        "BOLT has added code that no link can pad. Its --hugify pads the hot part of that. "
        "Gate this file by its coverage, with: --min-coverage %d",
        (int)(100 * eligible_share(worst)));
  if (!can_relink)
    return format("gate with --min-coverage, after: %s", patch_command(v, ""));
  if (v->stub.is_embedded)
    return format("gate a patched file with --min-coverage, or %s", relink(v, linker));
  return relink(v, linker);
}

static const char *fix_coverage(const struct verdict *v, const char *linker, bool can_relink) {
  if (!v->widen && v->prediction.aligned.by_kind[WINDOW_MIXED])
    return format("relink, or let read-only data become executable: %s",
                  patch_command(v, " --widen"));
  if (!v->prediction.address_is_certain)
    return format("relink, or run: %s", patch_command(v, v->widen ? " --widen" : ""));
  return can_relink ? relink(v, linker) : "lower --min-coverage: this layout allows no more";
}

static const char *fix_relro(const struct verdict *v, const char *linker) {
  if (linked_page_size(v->file) && find_recipe(linker))
    return format("it may have the recipe of another linker than %s; %s", linker,
                  use_hugealign(v, linker));
  return "remove -Wl,-z,common-page-size from the link, or override it with: "
         "-Wl,-z,common-page-size=0x1000";
}

static const char *fix_address(const struct verdict *v, const char *linker) {
  const struct recipe *recipe = find_recipe(linker);
  if (!recipe || !*recipe->base)
    return "remove the argument or the linker script that puts it there";
  uint64_t size = max_u64(v->policy->page_size, load_alignment(&v->prediction.image));
  return format("link (%s) with: %s", recipe->linker, base_flag(recipe, size));
}

const char *fix_for(const struct verdict *v, enum rule rule) {
  const char *linker = linker_of(v->file);
  bool can_relink = !linker || find_recipe(linker);
  switch (rule) {
  case RULE_LOAD_ALIGN:
  case RULE_TEXT_START:
  case RULE_TEXT_TAIL:
    return fix_layout(v, linker, can_relink);
  case RULE_MIN_COVERAGE:
    return fix_coverage(v, linker, can_relink);
  case RULE_CONGRUENCE:
  case RULE_MIXED_ALIGN:
    return format("drop the step that edits p_align, and run: %s", patch_command(v, " --no-stub"));
  case RULE_RELRO:
    return fix_relro(v, linker);
  case RULE_ADDRESS_ZERO:
    return fix_address(v, linker);
  case RULE_ENTRY:
    return "drop the step that rewrites the file after the link, as patchelf 0.14 does to gold's "
           "output. For a search path, link with: -Wl,-rpath,DIRECTORY";
  case RULE_TEXTREL:
    return "compile with -fPIC; to have the linker name the object files that lack it, link with: "
           "-Wl,-z,text";
  case RULE_NO_STUB:
  case RULE_WRONG_FORM:
    return can_relink ? use_hugealign(v, linker) : format("run: %s", patch_options(v));
  case RULE_STALE_STUB:
    return format("patch last, or again: %s", patch_command(v, ""));
  case RULE_BAD_OPTIONS:
    return format("correct them in the build, from these: " OPTION_WORDS ". Or run: %s",
                  patch_options(v));
  case RULE_MISSING_OPTION:
    return format("link dynamically, and see that nothing else, such as another subproject, sets "
                  "the options; %s",
                  use_hugealign(v, linker));
  case RULE_LOST_HEAP:
    return "link with this release's libhugealign.a, and with: -Wl,-u,hugealign_heap_start";
  case RULE_IDLE_HEAP:
    return "give heap, shared and pack to the link of a dynamic program only";
  case RULE_ORDER:
    return fix_for_disorder(&v->order, v->policy->order_path, linker);
  case RULE_STALE_ORDER:
    return fix_for_staleness(&v->order);
  case RULE_SMALL_TEXT:
  case RULE_COUNT:
    break;
  }
  return "give the hugealign dependency or flags to large programs only, never to a whole project";
}
