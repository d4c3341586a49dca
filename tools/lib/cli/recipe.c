// SPDX-License-Identifier: MIT

#include "recipe.h"

#include "config.h"
#include "lib/base/text.h"

#include <string.h>

static const struct recipe recipes[] = {RECIPES};

const struct recipe *find_recipe(const char *linker) {
  for (size_t i = 0; linker && i < COUNT_OF(recipes); i++)
    if (strcmp(recipes[i].linker, linker) == 0)
      return &recipes[i];
  return NULL;
}

const struct recipe *recipe_for_version(const char *version) {
  for (size_t i = 0; i < COUNT_OF(recipes); i++)
    if (strstr(version, recipes[i].banner))
      return &recipes[i];
  return NULL;
}

const char *recipe_flags(const struct recipe *recipe, uint64_t page_size) {
  return format(recipe->flags_pattern, (unsigned long long)page_size);
}
