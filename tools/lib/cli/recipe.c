// SPDX-License-Identifier: MIT

#include "recipe.h"

#include "config.h"
#include "lib/base/text.h"

#include <elf.h>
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

static const char *filled_in(const char *text, const char *placeholder, const char *value) {
  const char *done = "";
  for (const char *place; (place = strstr(text, placeholder)); text = place + strlen(placeholder))
    done = format("%s%.*s%s", done, (int)(place - text), text, value);
  return format("%s%s", done, text);
}

const char *layout_flags(const struct recipe *recipe, uint64_t page_size) {
  return filled_in(recipe->layout, "{page}", format("%#" PRIx64, page_size));
}

static const char *words_with_path(const char *pattern, const char *placeholder, const char *path) {
  const char *words = "";
  char *rest = copy_text(pattern);
  for (const char *word; (word = strsep(&rest, " "));)
    words = joined(words, " ", shell_word(filled_in(word, placeholder, path)));
  return words;
}

const char *padding_flags(const struct recipe *recipe, const char *directory) {
  return words_with_path(recipe->padding, "{directory}", directory);
}

const char *order_flags(const struct recipe *recipe, const char *path) {
  return words_with_path(recipe->order, "{order}", path);
}

// Linkers put such a program at 2 or 4 MiB on these two architectures, and lower on others.
bool needs_base_flag(uint16_t machine, uint64_t page_size) {
  return page_size > 2 << 20 || (machine != EM_X86_64 && machine != EM_AARCH64);
}

const char *base_flag(const struct recipe *recipe, uint64_t page_size) {
  return filled_in(recipe->base, "{base}", format("%#" PRIx64, max_u64(page_size, 4 << 20)));
}
