// SPDX-License-Identifier: MIT

#include "trouble.h"

#include <stdio.h>
#include <stdlib.h>

struct trouble_style trouble_style = {"hugealign", EXIT_FAILURE};

void die_of_no_memory(void) {
  fprintf(stderr, "%s: out of memory\n", trouble_style.program_name);
  exit(trouble_style.exit_status);
}
