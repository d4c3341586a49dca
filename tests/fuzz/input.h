// SPDX-License-Identifier: MIT
#ifndef HUGEALIGN_FUZZ_INPUT_H
#define HUGEALIGN_FUZZ_INPUT_H

#include "lib/base/text.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

// Small windows, and a stretch of zeros behind the input, let small inputs describe many windows.
#define FUZZ_PAGE_SIZE 0x10000

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static inline int file_with(const uint8_t *data, size_t size) {
  int fd = memfd_create("input", 0);
  if (write(fd, data, size) != (ssize_t)size || (size % 2 && ftruncate(fd, 1 << 20) != 0))
    abort();
  return fd;
}

static inline const char *text_of(const uint8_t *data, size_t size) {
  return format("%.*s", (int)size, (const char *)data);
}

#endif
