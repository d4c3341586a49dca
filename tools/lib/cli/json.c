// SPDX-License-Identifier: MIT

#include "json.h"

#include "lib/base/memory.h"
#include "lib/base/text.h"

#include <inttypes.h>

json_t *json_text(const char *text) {
  return text ? json_string(valid_utf8(text)) : json_null();
}
json_t *json_address(uint64_t address) {
  return json_sprintf("0x%" PRIx64, address);
}
json_t *json_range(struct range range) {
  if (!range_size(range))
    return json_null();
  return json_pack("{s:o, s:o}", "start", json_address(range.start), "end",
                   json_address(range.end));
}

json_t *json_count(uint64_t count) {
  return json_integer((json_int_t)min_u64(count, INT64_MAX));
}

void print_json(json_t *report) {
  json_t *whole = allocated(json_pack("{s:i}", "schema", 1));
  json_object_update(whole, allocated(report));
  json_dumpf(whole, stdout, JSON_INDENT(2) | JSON_ENSURE_ASCII | JSON_REAL_PRECISION(12));
  putchar('\n');
  json_decref(whole);
  json_decref(report);
}
