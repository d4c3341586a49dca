// SPDX-License-Identifier: MIT

#include "lib/base/text.h"
#include "lib/cli/recipe.h"
#include "lib/elf/functions.h"
#include "rules.h"
#include <stdlib.h>
#include <string.h>

// Some code has no section of its own, such as assembly and static system libraries, and stays.
#define PERCENT_TOGETHER 90

// Functions that stay outside the hot range do no harm with less than this share of the samples
// among them. One sample in _start would otherwise fail a short list, and no flag can move that.
#define NEGLIGIBLE_PERCENT 1

// A list is stale when the names that are gone had more than this share of the samples.
#define STALE_PERCENT 10

// What has become of an entry. Where it names several functions, the last of these counts.
enum fate { GONE, OUTSIDE, INSIDE };

struct search {
  const struct order_entries *entries;
  struct range hot;
  enum fate *fates;          // by entry
  const char **stable_names; // by function
  size_t rust_names;
};

static void note_fate(struct search *search, const struct order_entry *entry, enum fate fate) {
  if (entry && search->fates[entry - search->entries->list] < fate)
    search->fates[entry - search->entries->list] = fate;
}

static bool is_listed(struct search *search, const struct function *function, size_t index) {
  struct stable_name name = stable_name_of(function->name);
  search->stable_names[index] = name.text;
  search->rust_names += name.is_rust;
  enum fate fate = range_has(search->hot, function->range.start) ? INSIDE : OUTSIDE;
  const struct order_entry *bare = find_order_entry(search->entries, function->name, true);
  const struct order_entry *stable = find_order_entry(search->entries, name.text, false);
  // A suffix that the list did not foresee has hidden it from the linker, as a new name would.
  if (stable && search->hot.end && fate == OUTSIDE && name.suffix == SUFFIX_ANY &&
      !stable->takes_any_suffix)
    stable = NULL;
  note_fate(search, bare, fate);
  note_fate(search, stable, fate);
  return bare || stable;
}

// A function under all of its names.
struct body {
  uint64_t listed_bytes, other_bytes;
  bool is_outside; // of the hot range
};

static struct body describe_body(struct search *search, const struct function *list, size_t first,
                                 size_t end) {
  bool listed = false;
  for (size_t i = first; i < end; i++)
    listed |= is_listed(search, &list[i], i);
  uint64_t size = range_size(list[first].range);
  bool is_outside = !range_has(search->hot, list[first].range.start);
  // Under gold and bfd, a bare name brings along the part that gcc has split off the function.
  bool is_other = !listed && !strstr(list[first].name, ".cold");
  return (struct body){listed ? size : 0, is_other ? size : 0, is_outside};
}

static void excuse_negligible(struct body *bodies, size_t count, const struct order_facts *facts) {
  if (!facts->has_hot_range || facts->outside.bare_names ||
      facts->outside.share * 100 >= facts->listed.share * NEGLIGIBLE_PERCENT)
    return;
  for (struct body *body = bodies; body < bodies + count; body++)
    if (body->is_outside)
      body->listed_bytes = 0;
}

static void find_tightest(const struct body *bodies, size_t count, struct order_facts *facts) {
  uint64_t all_listed = 0;
  for (size_t i = 0; i < count; i++)
    all_listed += bodies[i].listed_bytes;
  struct body inside = {0};
  facts->other_bytes = all_listed ? UINT64_MAX : 0;
  for (size_t first = 0, end = 0; first < count && all_listed; first++) {
    for (; end < count && inside.listed_bytes * 100 < all_listed * PERCENT_TOGETHER; end++) {
      inside.listed_bytes += bodies[end].listed_bytes;
      inside.other_bytes += bodies[end].other_bytes;
    }
    if (inside.listed_bytes * 100 >= all_listed * PERCENT_TOGETHER &&
        inside.other_bytes < facts->other_bytes) {
      facts->listed_bytes = inside.listed_bytes;
      facts->other_bytes = inside.other_bytes;
    }
    inside.listed_bytes -= bodies[first].listed_bytes;
    inside.other_bytes -= bodies[first].other_bytes;
  }
}

static void add_to(struct tally *tally, const struct order_entry *entry) {
  tally->names++;
  tally->bare_names += entry->is_bare;
  tally->share += entry->share;
}

static void count_fates(struct search *search, size_t function_count, struct order_facts *facts) {
  qsort(search->stable_names, function_count, sizeof *search->stable_names, by_first_string);
  for (size_t i = 0; i < search->entries->count; i++) {
    const struct order_entry *entry = &search->entries->list[i];
    add_to(&facts->listed, entry);
    if (search->fates[i] == OUTSIDE)
      add_to(&facts->outside, entry);
    if (search->fates[i] != GONE)
      continue;
    add_to(&facts->gone, entry);
    const char *name = stable_name_of(entry->name).text;
    facts->renamed_by_compiler +=
        entry->is_bare &&
        bsearch(&name, search->stable_names, function_count, sizeof name, by_first_string);
  }
}

struct order_facts examine_order(const struct elf_file *file, const struct order_entries *list) {
  struct scope scope = open_scope();
  struct functions functions = read_functions(file);
  struct search search = {
      .entries = list,
      .hot = find_stub(file).hot,
      .fates = scoped(calloc(list->count, sizeof *search.fates)),
      .stable_names = scoped(calloc(functions.count + 1, sizeof *search.stable_names)),
  };
  struct body *bodies = scoped(calloc(functions.count + 1, sizeof *bodies));
  size_t count = 0;
  for (size_t i = 0, end; i < functions.count; i = end) {
    end = end_of_aliases(&functions, i);
    bodies[count++] = describe_body(&search, functions.list, i, end);
  }
  struct order_facts facts = {.has_symbols = functions.count,
                              .has_hot_range = search.hot.end,
                              .is_rust = search.rust_names > functions.count / 2};
  count_fates(&search, functions.count, &facts);
  excuse_negligible(bodies, count, &facts);
  find_tightest(bodies, count, &facts);
  free(functions.list);
  close_scope(scope);
  return facts;
}

static const char *listed_share_text(const struct order_facts *facts, const struct tally *part) {
  double percent = 100 * share(part->share, facts->listed.share);
  return percent < 1 ? "less than 1%" : format("about %.0f%%", percent);
}

static const char *gone_text(const struct order_facts *facts) {
  const char *count =
      format("%zu of the %zu listed functions are gone", facts->gone.names, facts->listed.names);
  if (!facts->gone.names || !facts->listed.share)
    return count;
  return format("%s, with %s of the samples", count, listed_share_text(facts, &facts->gone));
}

const char *decay_text(const struct order_facts *facts) {
  if (!facts->has_symbols)
    return "";
  if (!facts->outside.share)
    return gone_text(facts);
  return format("%s; functions with %s of the samples are outside the hot range", gone_text(facts),
                listed_share_text(facts, &facts->outside));
}

const char *disorder_text(const struct order_facts *facts) {
  if (!facts->has_symbols)
    return "it is stripped, so there is no telling where the listed functions are";
  if (facts->gone.names == facts->listed.names)
    return "it has none of the listed functions";
  if (facts->other_bytes <= facts->listed_bytes / 4)
    return NULL;
  return format("the listed functions are not together: %s of them have %s of others between",
                size_text(facts->listed_bytes), size_text(facts->other_bytes));
}

// Bare names have no shares, so they go by their number, unless they are a few additions by hand.
const char *staleness_text(const struct order_facts *facts) {
  const struct tally *listed = &facts->listed, *gone = &facts->gone;
  bool is_stale =
      gone->share * 100 > listed->share * STALE_PERCENT || gone->bare_names > listed->names / 4;
  return facts->has_symbols && is_stale ? gone_text(facts) : NULL;
}

const char *fix_for_staleness(const struct order_facts *facts) {
  const char *remedy = "record the program again, and write a new list with hugealign-order";
  if (facts->renamed_by_compiler <= facts->gone.names / 2)
    return remedy;
  return format("the list has exact names, and the compiler has changed their %s; %s, which now "
                "leaves those out",
                facts->is_rust ? "hashes" : "suffixes", remedy);
}

static const char *how_to_give_list(const struct order_facts *facts, const char *path) {
  if (facts->is_rust)
    return "give the link this list: in build.rs, print each word of hugealign-flags --order as "
           "cargo:rustc-link-arg-bins";
  return format("compile with -ffunction-sections, and give the link this list: by ORDER in CMake, "
                "hugealign-flags --order, or the option order in meson. A build directory that "
                "exists ignores new default_options, so there run: meson configure %s",
                shell_word(format("-Dhugealign:order=%s", path)));
}

const char *fix_for_disorder(const struct order_facts *facts, const char *list_path,
                             const char *linker) {
  if (!facts->has_symbols)
    return "check the file before it is stripped";
  if (facts->gone.names == facts->listed.names)
    return fix_for_staleness(facts);
  if (find_recipe(linker) && !*find_recipe(linker)->order)
    return format("link with lld, gold or bfd, since %s cannot order functions", linker);
  if (!facts->has_hot_range)
    return how_to_give_list(facts, list_path);
  if (facts->is_rust)
    return "give the link this very list, and have build.rs follow it by printing "
           "cargo:rerun-if-changed for it";
  return "give the link this very list, and compile all of its code, static libraries too, with: "
         "-ffunction-sections";
}
