// SPDX-License-Identifier: MIT

#include "recipe.h"

#include "config.h"
#include "lib/base/text.h"
#include "runtime/plan/link_rules.h"

#include <inttypes.h>
#include <string.h>

static const struct recipe recipes[] = {RECIPES};

const struct recipe *find_recipe(const char *linker) {
  for (size_t i = 0; linker && i < COUNT_OF(recipes); i++)
    if (strcmp(recipes[i].linker, linker) == 0)
      return &recipes[i];
  return NULL;
}

const struct recipe *recipe_for_version(const char *version) {
  char *own_name = copy_text(version);
  own_name[strcspn(own_name, "\n")] = '\0';
  char *comparison = strstr(own_name, "compatible with");
  if (comparison)
    *comparison = '\0';
  for (size_t i = 0; i < COUNT_OF(recipes); i++)
    if (strstr(own_name, recipes[i].banner))
      return &recipes[i];
  return NULL;
}

const char *layout_flags(const struct recipe *recipe, uint64_t page_size) {
  return replaced(recipe->layout, "{page}", format("%#" PRIx64, page_size));
}

const char *padding_flags(const struct recipe *recipe, const char *directory) {
  const char *words = "";
  char *rest = copy_text(recipe->padding);
  for (const char *word; (word = strsep(&rest, " "));)
    words = joined(words, " ", shell_word(replaced(word, "{directory}", directory)));
  return words;
}

const char *order_flags(const struct recipe *recipe, const char *path) {
  return replaced(recipe->order, "{order}", path);
}

bool needs_base_flag(const char *cpu, uint64_t page_size) {
  return page_size > USUAL_BASE_ALIGNMENT || !strstr(" " USUAL_BASE_CPUS " ", format(" %s ", cpu));
}

const char *base_flag(const struct recipe *recipe, uint64_t page_size) {
  return replaced(recipe->base, "{base}", format("%#" PRIx64, max_u64(page_size, LOWEST_BASE)));
}
