// SPDX-License-Identifier: 0BSD

#include "padding.h"

PADDING(hugealign_padding, "");
