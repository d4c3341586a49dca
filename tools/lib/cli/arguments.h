// SPDX-License-Identifier: MIT
#ifndef HUGEALIGN_CLI_ARGUMENTS_H
#define HUGEALIGN_CLI_ARGUMENTS_H

// Values of command-line options. Each function exits with a message on a bad one.

#include "runtime/plan/options.h"

uint64_t size_argument(const char *option, const char *text);
uint64_t page_size_argument(const char *text);

// The words that give a program this page size, behind a blank. None for the default.
const char *page_size_words(uint64_t page_size);

// A whole number from 1 to LIMIT.
uint64_t count_argument(const char *option, const char *text, uint64_t limit);

double percent_argument(const char *option, const char *text);

// The index of TEXT in NAMES.
size_t choice_argument(const char *option, const char *text, const char *const *names,
                       size_t count);

// For a --format that takes text or json.
bool json_argument(const char *text);

// Checks the stub's options in TEXT, and appends them to EARLIER, which may be null.
const char *stub_options_argument(const char *earlier, const char *text);

static inline bool reaches_percent(uint64_t part, uint64_t whole, double percent) {
  return whole ? (double)part * 100 >= percent * (double)whole : percent == 0;
}

#endif
