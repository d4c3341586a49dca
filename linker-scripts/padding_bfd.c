// SPDX-License-Identifier: 0BSD
//
// bfd drops an empty section. A script would do without these bytes, and without the 2 MiB of file
// that they cost, but bfd refuses a script that reaches it twice.

#include "padding.h"

PADDING(hugealign_padding_bfd, ".zero 4");
