// SPDX-License-Identifier: MIT

#include "lib/base/text.h"
#include "lib/cli/json.h"
#include "order.h"
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// How many of the missing functions, and of the other files, are named.
#define FUNCTIONS_NAMED 10
#define FILES_NAMED 5

struct totals {
  uint64_t hot_count, hot_bytes, count, bytes;
};

static int hottest_first(const void *first, const void *second) {
  const struct tally *a = *(struct tally *const *)first, *b = *(struct tally *const *)second;
  return a->samples != b->samples ? (a->samples < b->samples ? 1 : -1) : strcmp(a->name, b->name);
}

// Sorts RANKING, and returns how many of it are named.
static size_t rank(const struct ranking *ranking, size_t most) {
  if (ranking->count)
    qsort(ranking->list, ranking->count, sizeof(struct tally *), hottest_first);
  return min_u64(ranking->count, most);
}

static void print_hottest(const struct ranking *ranking, size_t most, uint64_t all,
                          uint64_t fewest) {
  for (size_t i = 0, count = rank(ranking, most); i < count && ranking->list[i]->samples >= fewest;
       i++)
    printf("  %6s  %s\n", percent_text(ranking->list[i]->samples, all),
           printable(ranking->list[i]->name));
}

static json_t *json_of_hottest(const struct ranking *ranking, size_t most, uint64_t all,
                               const char *key) {
  json_t *list = json_array();
  for (size_t i = 0, count = rank(ranking, most); i < count; i++)
    json_array_append_new(list, json_pack("{s:o, s:f}", key, json_text(ranking->list[i]->name),
                                          "share", share(ranking->list[i]->samples, all)));
  return list;
}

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

static void print_totals(const struct profile *profile, const char *path) {
  struct totals t = totals_of(profile);
  printf("%s: %" PRIu64 " of %" PRIu64 " functions are hot, %s of %s, from %" PRIu64 " samples\n",
         printable(path), t.hot_count, t.count, size_text(t.hot_bytes), size_text(t.bytes),
         profile->samples);
}

static void print_comparison(const struct profile *profile, const char *path,
                             const struct ranking *missing) {
  uint64_t samples = profile->listable_samples;
  printf("%s covers %s of the %" PRIu64 " samples in the functions of %s\n", printable(path),
         percent_text(samples - missing->samples, samples), samples, printable(profile->path));
  if (missing->count)
    printf("It lacks %zu function%s%s:\n", missing->count, plural(missing->count),
           missing->count > FUNCTIONS_NAMED ? ". The hottest are" : "");
  print_hottest(missing, FUNCTIONS_NAMED, samples, 0);
}

// Less than a thousandth would be shown as 0.0%.
static void print_other_files(const struct profile *profile) {
  uint64_t all = profile->samples + profile->other_files.samples;
  printf("%s of all samples are in other files, which this order cannot help\n",
         percent_text(profile->other_files.samples, all));
  print_hottest(&profile->other_files, FILES_NAMED, all, (all + 999) / 1000);
}

static json_t *json_of_comparison(const struct ranking *missing, uint64_t samples) {
  json_t *hottest = json_of_hottest(missing, FUNCTIONS_NAMED, samples, "name");
  return json_pack("{s:f, s:o, s:o}", "coverage", share(samples - missing->samples, samples),
                   "missing_functions", json_count(missing->count), "hottest_missing", hottest);
}

static void print_as_json(const struct profile *profile, const struct ranking *missing) {
  struct totals t = totals_of(profile);
  uint64_t all = profile->samples + profile->other_files.samples;
  json_t *report =
      json_pack("{s:o, s:o, s:o, s:o, s:o, s:f, s:o}", "samples", json_count(profile->samples),
                "hot_functions", json_count(t.hot_count), "hot_bytes", json_count(t.hot_bytes),
                "functions", json_count(t.count), "code_bytes", json_count(t.bytes), "other_share",
                share(profile->other_files.samples, all), "other_files",
                json_of_hottest(&profile->other_files, FILES_NAMED, all, "path"));
  if (missing)
    json_object_update_new(report, json_of_comparison(missing, profile->listable_samples));
  print_json(report);
}

void print_report(const struct profile *profile, const char *path, const struct ranking *missing,
                  bool json) {
  if (json)
    print_as_json(profile, missing);
  else if (missing)
    print_comparison(profile, path, missing);
  else
    print_totals(profile, path);
  if (!json)
    print_other_files(profile);
}
