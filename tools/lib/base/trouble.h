// SPDX-License-Identifier: MIT
#ifndef HUGEALIGN_BASE_TROUBLE_H
#define HUGEALIGN_BASE_TROUBLE_H

// Under which name, and with which status, this process gives up. It depends on nothing, so that
// running out of memory can be reported.

struct trouble_style {
  const char *program_name;
  int exit_status;
};

extern struct trouble_style trouble_style;

_Noreturn void die_of_no_memory(void);

#endif
