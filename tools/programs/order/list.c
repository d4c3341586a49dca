// SPDX-License-Identifier: MIT
//
// Writing the list. The functions keep the order that they had, since sorting them by heat or by
// name parts callers from their callees. Each line states its place in that order, so that people
// can sort and merge lists. The list is committed, so a line of the old one stays unless it is
// wrong.

#include "lib/base/text.h"
#include "lib/cli/program.h"
#include "lib/rewrite/replace.h"
#include "order.h"
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// A smaller count is mostly chance. All such functions get their mean share.
#define FEW_SAMPLES 10

// ThinLTO may give any local function a hash in the next build. A wildcard for that costs lld and
// gold a pass over all sections, so only functions with this share get one in advance.
#define SHARE_WORTH_A_WILDCARD (SHARE_OF_ONE_PERCENT / 10)

// All the functions that have one stable name.
struct line {
  const char *name; // first, for by_first_string()
  uint64_t samples; // of a function with several names, only under the first
  uint64_t share, place;
  enum suffix suffix;
  bool is_hot, is_local, is_split;
};

struct lines {
  struct line *list;
  size_t count;
  uint64_t samples;
  bool is_thin_lto;
};

static int by_place(const void *first, const void *second) {
  const struct line *a = first, *b = second;
  return a->place != b->place ? (a->place < b->place ? -1 : 1) : by_first_string(a, b);
}

// A function gets all of its names, since its section may have any one of them.
static struct lines line_for_each_symbol(const struct profile *profile) {
  const struct functions *functions = &profile->functions;
  struct lines lines = {scoped(calloc(functions->count, sizeof *lines.list)),
                        .samples = profile->listable_samples};
  for (size_t first = 0, end, place = 1; first < functions->count; first = end, place++) {
    end = end_of_aliases(functions, first);
    for (size_t i = first; i < end; i++) {
      struct stable_name name = stable_name_of(functions->list[i].name);
      lines.is_thin_lto |= name.is_promoted && !name.is_rust;
      lines.list[lines.count++] = (struct line){
          .name = name.text,
          .samples = profile->samples_in[i],
          .place = place,
          .suffix = name.suffix,
          .is_hot = profile->samples_in[first] && *name.text,
          .is_local = functions->list[i].is_local && !name.is_rust,
      };
    }
  }
  return lines;
}

static void merge_into(struct line *kept, const struct line *other) {
  if (other->is_hot)
    kept->place = kept->is_hot ? min_u64(kept->place, other->place) : other->place;
  kept->samples += other->samples;
  kept->suffix = other->suffix > kept->suffix ? other->suffix : kept->suffix;
  kept->is_hot |= other->is_hot;
  kept->is_local |= other->is_local;
}

static void merge_equal_names(struct lines *lines) {
  qsort(lines->list, lines->count, sizeof *lines->list, by_first_string);
  struct line *kept = lines->list;
  for (const struct line *line = kept + 1; line < lines->list + lines->count; line++) {
    if (by_first_string(kept, line) == 0)
      merge_into(kept, line);
    else
      *++kept = *line;
  }
  lines->count = kept - lines->list + 1;
}

// LINES are sorted by name.
static void mark_split_functions(struct lines *lines) {
  for (struct line *line = lines->list; line < lines->list + lines->count; line++)
    line->is_split =
        line->is_hot && bsearch(&(struct line){.name = format("%s.cold", line->name)}, lines->list,
                                lines->count, sizeof *line, by_first_string);
}

static void keep_hot_lines(struct lines *lines) {
  size_t count = 0;
  for (size_t i = 0; i < lines->count; i++)
    if (lines->list[i].is_hot)
      lines->list[count++] = lines->list[i];
  lines->count = count;
}

#define ALL (100 * SHARE_OF_ONE_PERCENT)

// Small shares are many and rest on few samples, so their steps are wide. From 10% on, a step is
// 5%.
static const uint64_t small_steps[] = {1, 5, 20, 100, 500, 1000, 2000, 5000, 10000};

static uint64_t step_above(uint64_t share) {
  for (size_t i = 0; i < COUNT_OF(small_steps); i++)
    if (small_steps[i] > share)
      return small_steps[i];
  return share + 5 * SHARE_OF_ONE_PERCENT;
}

// The two steps that SHARE lies between.
static struct range steps_around(double share) {
  struct range steps = {small_steps[0], small_steps[1]};
  while ((double)steps.end < share)
    steps = (struct range){steps.end, step_above(steps.end)};
  return steps;
}

// The step that is nearest to SAMPLES of TOTAL. That is coarse enough to come out the same from
// another recording of the same work.
static uint64_t coarse_share(double samples, uint64_t total) {
  double exact = samples * ALL / (double)total;
  struct range steps = steps_around(exact);
  return exact * exact < (double)(steps.start * steps.end) ? steps.start : steps.end;
}

// Whether SAMPLES of TOTAL give no reason to change SHARE. Without this, a function that lies
// between two steps would go back and forth.
static bool share_still_holds(uint64_t share, uint64_t samples, uint64_t total) {
  struct range steps = steps_around((double)samples * ALL / (double)total);
  // A count of random samples has a variance of its mean. Three deviations are still chance.
  double expected = (double)share * (double)total / ALL, error = (double)samples - expected;
  return share == steps.start || share == steps.end || error * error < 9 * expected;
}

static void give_shares(struct lines *lines) {
  uint64_t rare_lines = 0, rare_samples = 0;
  for (const struct line *line = lines->list; line < lines->list + lines->count; line++) {
    if (line->samples && line->samples < FEW_SAMPLES) {
      rare_lines++;
      rare_samples += line->samples;
    }
  }
  for (struct line *line = lines->list; line < lines->list + lines->count; line++) {
    double samples =
        line->samples < FEW_SAMPLES ? share(rare_samples, rare_lines) : (double)line->samples;
    line->share = line->samples ? coarse_share(samples, lines->samples) : 0;
  }
}

// A name that is new stays as far behind the last old one as it is in the binary.
static void follow_old_list(struct lines *lines, const struct order_entries *old) {
  uint64_t shift = 0;
  for (struct line *line = lines->list; line < lines->list + lines->count; line++) {
    const struct order_entry *entry = find_order_entry(old, line->name, false);
    if (entry && entry->place)
      shift = entry->place - line->place;
    line->place += shift;
    if (entry && line->samples && share_still_holds(entry->share, line->samples, lines->samples))
      line->share = entry->share;
  }
}

static struct lines make_lines(const struct profile *profile, const struct order_entries *old) {
  struct lines lines = line_for_each_symbol(profile);
  merge_equal_names(&lines);
  mark_split_functions(&lines);
  keep_hot_lines(&lines);
  give_shares(&lines);
  qsort(lines.list, lines.count, sizeof *lines.list, by_place);
  follow_old_list(&lines, old);
  qsort(lines.list, lines.count, sizeof *lines.list, by_place);
  return lines;
}

static const char *suffix_word(const struct lines *lines, const struct line *line) {
  if (line->suffix == SUFFIX_ANY ||
      (lines->is_thin_lto && line->is_local && line->share >= SHARE_WORTH_A_WILDCARD))
    return " suffixed";
  return line->suffix == SUFFIX_OF_CLONE ? " cloned" : "";
}

static bool print_lines(int fd, const struct lines *lines) {
  int count = dprintf(fd, ORDER_LIST_HEADING "%d: name, share of the samples, @place in the link\n",
                      ORDER_LIST_VERSION);
  for (const struct line *l = lines->list; count > 0 && l < lines->list + lines->count; l++)
    count =
        dprintf(fd, "%s %g%% @%" PRIu64 "%s%s\n", l->name, share(l->share, SHARE_OF_ONE_PERCENT),
                l->place, suffix_word(lines, l), l->is_split ? " split" : "");
  return count > 0;
}

void write_list(const char *path, const struct profile *profile) {
  struct order_entries old;
  read_order_entries(path, &old); // none, unless a list is there
  struct lines lines = make_lines(profile, &old);

  struct replacement replacement;
  const char *error = start_replacement(path, &replacement);
  if (!error && !print_lines(replacement.fd, &lines))
    error = failure_text("write", path);
  if (!error)
    error = finish_replacement(&replacement, NULL, false);
  abandon_replacement(&replacement);
  if (error)
    die("%s", error);
}
