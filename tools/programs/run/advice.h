// SPDX-License-Identifier: MIT
#ifndef HUGEALIGN_RUN_ADVICE_H
#define HUGEALIGN_RUN_ADVICE_H

#include <stdbool.h>

enum reach {
  REACH_LIBRARY,  // the loader will load our library, as far as can be told
  REACH_OWN_STUB, // it will not, but the program has a stub that reads HUGEALIGN
  REACH_NONE,
};

// Says on stderr if COMMAND will gain less than it could, and what to do instead.
enum reach advise(const char *command, bool widen);

#endif
