/* SPDX-License-Identifier: 0BSD */
#include "settings.h"

#include <string.h>

const char *setting(char **argv, const char *name, const char *fallback) {
  size_t length = strlen(name);
  while (*++argv)
    if (strncmp(*argv, name, length) == 0 && (*argv)[length] == '=')
      return *argv + length + 1;
  return fallback;
}
