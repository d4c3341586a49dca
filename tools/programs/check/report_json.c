// SPDX-License-Identifier: MIT

#include "lib/base/memory.h"
#include "lib/base/text.h"
#include "lib/cli/json.h"
#include "report.h"

static json_t *files;

static void add_file(json_t *file) {
  files = files ? files : json_array();
  json_array_append_new(files, allocated(file));
}

static json_t *windows_of(const struct image *image) {
  json_t *windows = json_array();
  for (struct window w = {0}; next_window(image, &w);)
    json_array_append_new(
        windows, json_pack("{s:o, s:s, s:o, s:b}", "address", json_address(w.start - image->bias),
                           "kind", window_kind_name(w.kind), "code_bytes", json_count(w.code_bytes),
                           "from_file", !w.file_faults));
  return windows;
}

static json_t *share_of_list(const struct order_facts *order, const struct tally *part) {
  return order->listed.share ? json_real(share(part->share, order->listed.share)) : json_null();
}

static json_t *json_of_order(const struct order_facts *order) {
  return json_pack("{s:o, s:o, s:o, s:o}", "names", json_count(order->listed.names), "gone_names",
                   json_count(order->gone.names), "gone_share", share_of_list(order, &order->gone),
                   "outside_share", share_of_list(order, &order->outside));
}

static void add_verdict(const struct verdict *verdict, const struct presentation *presentation) {
  json_t *findings = json_array();
  for (size_t i = 0; i < verdict->finding_count; i++) {
    const struct finding *f = &verdict->findings[i];
    json_array_append_new(findings, json_pack("{s:s, s:s, s:s, s:o}", "rule", rule_names[f->rule],
                                              "severity", severity_name(f), "message", f->message,
                                              "fix", json_text(f->fix)));
  }
  const struct prediction *p = &verdict->prediction;
  json_t *file = json_pack(
      "{s:o, s:b, s:f, s:f, s:f, s:o, s:b, s:o, s:o}", "path", json_text(verdict->path), "ok",
      verdict->ok, "coverage", eligible_share(&p->worst), "aligned_coverage",
      eligible_share(&p->aligned), "file_coverage", share_by_file(p), "code_bytes",
      json_count(p->aligned.code_bytes + p->aligned.by_kind[WINDOW_STRAY]), "stub",
      verdict->stub.present, "options", json_text(verdict->stub.options), "findings", findings);
  json_object_set_new(file, "hot_range", json_range(verdict->stub.hot));
  if (verdict->order.has_symbols)
    json_object_set_new(file, "order", json_of_order(&verdict->order));
  if (presentation->map)
    json_object_set_new(file, "windows", windows_of(&p->image));
  add_file(file);
}

static void add_unreadable(const char *path, const char *message) {
  add_file(json_pack("{s:o, s:b, s:f, s:[], s:o}", "path", json_text(path), "ok", false, "coverage",
                     0.0, "findings", "error", json_text(message)));
}

static void print_all(const struct totals *totals, const struct presentation *presentation) {
  (void)presentation;
#define AS_KEY(constant, key, words) key,
  static const char *const keys[] = {FOR_EACH_SKIP(AS_KEY)};
  json_t *skipped = json_object();
  for (int i = 0; i < SKIP_COUNT; i++)
    json_object_set_new(skipped, keys[i], json_count(totals->skipped[i]));
  print_json(json_pack("{s:o, s:o}", "files", files ? files : json_array(), "skipped", skipped));
}

const struct reporter json_reporter = {add_verdict, add_unreadable, print_all};
