// SPDX-License-Identifier: MIT

#include "doctor.h"
#include "lib/base/text.h"
#include "lib/cli/json.h"
#include "lib/cli/program.h"

#include <inttypes.h>

static const char *const launcher_flags[GENERAL - STAGING] = {"tmpfs", "heap", "shared"};

static const char *setting_text(const char *path) {
  return *choice_in(path) ? choice_in(path) : "unknown";
}

static const char *remedy_of(const struct diagnosis *d) {
  return *d->cause.remedy ? d->cause.remedy : "none is known";
}

static void print_diagnoses(const struct examination *e, unsigned topic) {
  for (const struct diagnosis *d = e->diagnoses; d < e->diagnoses + e->diagnosis_count; d++) {
    if (d->topic != topic)
      continue;
    printf("%s %s: %s\n    remedy: %s\n", topic == GENERAL ? painted(YELLOW, "warning") : " ",
           d->cause.name, printable(d->cause.message), printable(remedy_of(d)));
    if (d->command)
      printf("      %s\n", d->command);
  }
}

void print_text(const struct examination *e) {
  printf("Linux %s, transparent huge pages of %s: enabled=%s, shmem_enabled=%s, defrag=%s\n",
         printable(e->system.release), size_text(e->thp_size), setting_text(thp_enabled().path),
         setting_text(THP_SETTINGS "shmem_enabled"), setting_text(THP_SETTINGS "defrag"));
  for (size_t i = 0; i < e->pool_count; i++)
    printf("hugetlb pool of %s pages: %" PRIu64 " free of %" PRIu64 "\n",
           size_text(e->pools[i].page_size), e->pools[i].available, e->pools[i].total);
  if (e->subject.path)
    printf("%s needs %" PRIu64 " x %s reserved for hugetlb; a copy takes %s\n",
           printable(e->subject.path), e->pages_needed, size_text(e->hugetlb_size),
           size_text(e->copy_bytes));

  putchar('\n');
  for (unsigned method = 0; method < METHOD_COUNT; method++) {
    const struct trial *trial = &e->trials[method];
    printf("%s: %s%s\n", method_name(method),
           trial->worked ? painted(GREEN, "works")
                         : painted(RED, trial->tried ? "does not work" : "not tried"),
           method == METHOD_FILE && trial->tried
               ? format(" on %s (%s)", printable(e->subject.place), e->subject.filesystem)
               : "");
    print_diagnoses(e, method);
  }
  for (unsigned topic = STAGING; topic < GENERAL; topic++) {
    printf("hugealign-run --%s: %s\n", launcher_flags[topic - STAGING],
           has_diagnosis(e, topic) ? painted(RED, "does not work") : painted(GREEN, "works"));
    print_diagnoses(e, topic);
  }
  print_diagnoses(e, GENERAL);
}

static json_t *diagnoses_as_json(const struct examination *e, unsigned topic) {
  json_t *list = json_array();
  for (const struct diagnosis *d = e->diagnoses; d < e->diagnoses + e->diagnosis_count; d++)
    if (d->topic == topic)
      json_array_append_new(list,
                            json_pack("{s:s, s:o, s:o, s:o}", "cause", d->cause.name, "message",
                                      json_text(d->cause.message), "remedy",
                                      json_text(remedy_of(d)), "command", json_text(d->command)));
  return list;
}

void print_as_json(const struct examination *e) {
  json_t *methods = json_array(), *pools = json_array();
  for (unsigned method = 0; method < METHOD_COUNT; method++)
    json_array_append_new(methods,
                          json_pack("{s:s, s:b, s:b, s:o}", "method", method_name(method), "tried",
                                    e->trials[method].tried, "works", e->trials[method].worked,
                                    "causes", diagnoses_as_json(e, method)));
  for (size_t i = 0; i < e->pool_count; i++)
    json_array_append_new(
        pools, json_pack("{s:o, s:o, s:o}", "page_size", json_count(e->pools[i].page_size), "total",
                         json_count(e->pools[i].total), "free", json_count(e->pools[i].available)));
  json_t *report = json_pack(
      "{s:o, s:o, s:s?, s:o, s:o, s:o, s:o, s:o, s:o, s:{s:f, s:f, s:f}, s:o}", "kernel",
      json_text(e->system.release), "path", json_text(e->subject.path), "filesystem",
      e->subject.fd >= 0 ? e->subject.filesystem : NULL, "thp_size", json_count(e->thp_size),
      "pools", pools, "page_size", json_count(e->hugetlb_size), "pages_needed",
      json_count(e->pages_needed), "copy_bytes", json_count(e->copy_bytes), "methods", methods,
      "speeds", "huge_data", e->data_speed, "packed_data", e->packed_speed, "huge_code_after_call",
      e->code_speed, "warnings", diagnoses_as_json(e, GENERAL));
  for (unsigned topic = STAGING; topic < GENERAL; topic++)
    json_object_set_new(report, launcher_flags[topic - STAGING],
                        json_pack("{s:b, s:o}", "works", !has_diagnosis(e, topic), "causes",
                                  diagnoses_as_json(e, topic)));
  print_json(report);
}
