// SPDX-License-Identifier: MIT

#include "lib/base/text.h"
#include "lib/cli/json.h"
#include "order.h"
#include <inttypes.h>
#include <stdio.h>

// How many of the missing functions, and of the other files, are named.
#define FUNCTIONS_NAMED 10
#define FILES_NAMED 5

struct totals {
  uint64_t hot_count, hot_bytes, count, bytes;
};

static struct totals totals_of(const struct profile *profile) {
  const struct functions *functions = &profile->functions;
  struct totals totals = {0};
  for (size_t i = 0; i < functions->count; i = end_of_aliases(functions, i)) {
    uint64_t size = range_size(functions->list[i].range);
    totals.count++;
    totals.bytes += size;
    totals.hot_count += profile->samples_in[i] != 0;
    totals.hot_bytes += profile->samples_in[i] ? size : 0;
  }
  return totals;
}

static uint64_t all_samples(const struct profile *profile) {
  return profile->samples + profile->other_samples;
}

static void print_totals(const struct profile *profile, const char *path) {
  struct totals t = totals_of(profile);
  printf("%s: %" PRIu64 " of %" PRIu64 " functions are hot, %s of %s, from %" PRIu64 " samples\n",
         printable(path), t.hot_count, t.count, size_text(t.hot_bytes), size_text(t.bytes),
         profile->samples);
}

static void print_comparison(const struct profile *profile, const char *path,
                             const struct comparison *c) {
  uint64_t samples = profile->listable_samples;
  printf("%s covers %s of the %" PRIu64 " samples in the functions of %s\n", printable(path),
         percent_text(c->covered_samples, samples), samples, printable(profile->path));
  if (c->missing_count)
    printf("It lacks %zu function%s%s:\n", c->missing_count, plural(c->missing_count),
           c->missing_count > FUNCTIONS_NAMED ? ". The hottest are" : "");
  for (size_t i = 0; i < min_u64(c->missing_count, FUNCTIONS_NAMED); i++)
    printf("  %6s  %s\n", percent_text(c->missing[i].samples, samples),
           printable(c->missing[i].name));
}

// Less than a thousandth would be shown as 0.0%.
static void print_other_files(const struct profile *profile) {
  uint64_t all = all_samples(profile);
  printf("%s of all samples are in other files, which this order cannot help\n",
         percent_text(profile->other_samples, all));
  for (size_t i = 0; i < min_u64(profile->other_file_count, FILES_NAMED); i++) {
    const struct other_file *file = profile->other_files[i];
    if (file->samples * 1000 >= all)
      printf("  %6s  %s\n", percent_text(file->samples, all), printable(file->path));
  }
}

void print_report(const struct profile *profile, const char *path,
                  const struct comparison *comparison) {
  if (comparison)
    print_comparison(profile, path, comparison);
  else
    print_totals(profile, path);
  print_other_files(profile);
}

static json_t *json_of_other_files(const struct profile *profile) {
  json_t *files = json_array();
  for (size_t i = 0; i < min_u64(profile->other_file_count, FILES_NAMED); i++) {
    const struct other_file *file = profile->other_files[i];
    json_array_append_new(files, json_pack("{s:o, s:f}", "path", json_text(file->path), "share",
                                           share(file->samples, all_samples(profile))));
  }
  return files;
}

static json_t *json_of_comparison(const struct comparison *c, uint64_t samples) {
  json_t *hottest = json_array();
  for (size_t i = 0; i < min_u64(c->missing_count, FUNCTIONS_NAMED); i++)
    json_array_append_new(hottest, json_pack("{s:o, s:f}", "name", json_text(c->missing[i].name),
                                             "share", share(c->missing[i].samples, samples)));
  return json_pack("{s:f, s:o, s:o}", "coverage", share(c->covered_samples, samples),
                   "missing_functions", json_count(c->missing_count), "hottest_missing", hottest);
}

void print_json_report(const struct profile *profile, const struct comparison *comparison) {
  struct totals t = totals_of(profile);
  json_t *report =
      json_pack("{s:o, s:o, s:o, s:o, s:o, s:f, s:o}", "samples", json_count(profile->samples),
                "hot_functions", json_count(t.hot_count), "hot_bytes", json_count(t.hot_bytes),
                "functions", json_count(t.count), "code_bytes", json_count(t.bytes), "other_share",
                share(profile->other_samples, all_samples(profile)), "other_files",
                json_of_other_files(profile));
  if (comparison)
    json_object_update_new(report, json_of_comparison(comparison, profile->listable_samples));
  print_json(report);
}
