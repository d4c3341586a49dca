// SPDX-License-Identifier: MIT
#ifndef HUGEALIGN_CLI_JSON_H
#define HUGEALIGN_CLI_JSON_H

#include "runtime/plan/basics.h"
#include <jansson.h>

// A string, or null for a null TEXT. Bytes that are not UTF-8 become \xNN.
json_t *json_text(const char *text);
json_t *json_address(uint64_t address);
json_t *json_range(struct range range); // null if it is empty
json_t *json_count(uint64_t count);

// Prints the keys of REPORT behind the schema number, and frees it.
void print_json(json_t *report);

#endif
