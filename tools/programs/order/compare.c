// SPDX-License-Identifier: MIT

#include "lib/base/memory.h"
#include "lib/base/scope.h"
#include "order.h"
#include <stdlib.h>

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

struct ranking missing_from(const struct profile *profile, const struct order_entries *list) {
  const struct functions *functions = &profile->functions;
  struct ranking missing = {.list = scoped(calloc(functions->count, sizeof(struct tally *)))};
  for (size_t i = 0; i < functions->count; i++) {
    struct tally tally = {profile->samples_in[i], functions->list[i].name};
    if (tally.samples && !is_listed(functions, i, list)) {
      missing.list[missing.count++] = scoped(duplicate(&tally, sizeof tally, 0));
      missing.samples += tally.samples;
    }
  }
  return missing;
}
