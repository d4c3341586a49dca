// SPDX-License-Identifier: MIT

#include "spelling.h"

#include "runtime/plan/basics.h"

#include <ctype.h>
#include <string.h>

#define LONGEST_WORD 16

static bool same_letter(char a, char b) {
  return tolower((unsigned char)a) == tolower((unsigned char)b);
}

size_t slips_between(const char *typed, const char *name) {
  size_t rows = strlen(typed), columns = strlen(name);
  if (rows > LONGEST_WORD || columns > LONGEST_WORD)
    return SIZE_MAX;
  // Between the first I letters of TYPED and the first J of NAME.
  size_t slips[LONGEST_WORD + 1][LONGEST_WORD + 1] = {0};
  for (size_t i = 0; i <= rows; i++) {
    for (size_t j = 0; j <= columns; j++) {
      if (!i || !j) {
        slips[i][j] = i + j;
        continue;
      }
      size_t fewest = min_u64(slips[i - 1][j], slips[i][j - 1]) + 1;
      fewest = min_u64(fewest, slips[i - 1][j - 1] + !same_letter(typed[i - 1], name[j - 1]));
      if (i > 1 && j > 1 && same_letter(typed[i - 1], name[j - 2]) &&
          same_letter(typed[i - 2], name[j - 1]))
        fewest = min_u64(fewest, slips[i - 2][j - 2] + 1);
      slips[i][j] = fewest;
    }
  }
  return slips[rows][columns];
}
