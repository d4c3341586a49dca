// SPDX-License-Identifier: MIT

#include "lib/base/text.h"
#include "lib/elf/stable_name.h"
#include "order.h"
#include <stdlib.h>
#include <string.h>

static bool is_listed(const struct functions *functions, size_t first,
                      const struct order_entries *list) {
  for (size_t i = first, end = end_of_aliases(functions, first); i < end; i++) {
    const char *symbol = functions->list[i].name;
    if (find_order_entry(list, symbol, true) ||
        find_order_entry(list, stable_name_of(symbol).text, false))
      return true;
  }
  return false;
}

static int hottest_first(const void *first, const void *second) {
  const struct missing_function *a = first, *b = second;
  return a->samples != b->samples ? (a->samples < b->samples ? 1 : -1) : strcmp(a->name, b->name);
}

struct comparison compare_with_list(const struct profile *profile,
                                    const struct order_entries *list) {
  const struct functions *functions = &profile->functions;
  struct comparison result = {.missing = scoped(calloc(functions->count, sizeof *result.missing))};
  for (size_t i = 0; i < functions->count; i++) {
    if (!profile->samples_in[i])
      continue;
    if (is_listed(functions, i, list))
      result.covered_samples += profile->samples_in[i];
    else
      result.missing[result.missing_count++] =
          (struct missing_function){functions->list[i].name, profile->samples_in[i]};
  }
  qsort(result.missing, result.missing_count, sizeof *result.missing, hottest_first);
  return result;
}
