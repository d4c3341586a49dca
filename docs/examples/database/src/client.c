/* SPDX-License-Identifier: 0BSD */
/* A small program beside the server. It must not get hugealign's flags. */
#include "settings.h"

#include <stdio.h>

int main(int argc, char **argv) {
  (void)argc;
  return puts(setting(argv, "query", "select 1")) < 0;
}
