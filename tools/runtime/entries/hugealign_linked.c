// SPDX-License-Identifier: 0BSD
//
// The way in for a stub that is linked into a program or library. hugealign-order knows the stub's
// functions by the start of this file's name.

#include "with_libc.h"

#include "linked.h"

IN_NOTE_SECTION static const struct words_note words_note = WORDS_NOTE;

// Null unless the built-in options have pulled it in.
HIDDEN void hugealign_heap_start(const struct options *options) __attribute__((weak));

static bool constructor_has_run;
static struct kept_variable variable_at_start;
static struct object own_object; // as the last run left it

static bool is_own(const struct object *object) {
  return has_segment(&object->image, range_at((uintptr_t)&own_object, 1), 0);
}

struct walk {
  size_t visited;
  struct object own;
  struct batch others;
};

static int find_own_object(struct dl_phdr_info *info, size_t size, void *data) {
  (void)size;
  struct walk *walk = data;
  walk->own = object_from(info, walk->visited++ == 0);
  return is_own(&walk->own);
}

static int collect_other_object(struct dl_phdr_info *info, size_t size, void *data) {
  (void)size;
  struct walk *walk = data;
  struct object other = object_from(info, walk->visited++ == 0);
  take_settings_from(&walk->own, &other);
  other.guard = other.is_program ? NULL : under_loader_lock;
  if (!is_own(&other) && is_worth_a_huge_page(&other.image))
    add_to_batch(&walk->others, &other);
  return 0;
}

static struct option_sources gather_sources(const char *argument) {
  struct option_sources sources = {hugealign_note.record.options, argument, {NULL, false}};
  // hugealign-patch edits the note in the file, so the compiler must not assume its contents.
  __asm__("" : "+r"(sources.built_in));
  if (constructor_has_run && may_trust_environment()) {
    sources.variable.value = getenv("HUGEALIGN");
    if (!sources.variable.value)
      sources.variable = (struct variable){variable_at_start.value, variable_at_start.lost};
  }
  return sources;
}

static bool apply(struct walk *walk, const char *argument, struct hugealign_result *result,
                  enum if_unmet if_unmet) {
  struct option_sources sources = gather_sources(argument);
  configure(&walk->own, &sources);
  if (walk->own.options.hot && &hugealign_hot)
    walk->own.image.only =
        hot_range_of(&hugealign_hot, (uintptr_t)&hugealign_hot - walk->own.image.bias);
  complain_about_words(&walk->own, &sources);
  if (wants_and_allows_heap(&walk->own, &sources, hugealign_heap_start))
    hugealign_heap_start(&walk->own.options);
  bool met = run_for(&walk->own, result, if_unmet);
  own_object = walk->own;
  if (walk->own.options.libs) {
    walk->visited = 0;
    dl_iterate_phdr(collect_other_object, walk);
    run_batch(&walk->others);
  }
  return met;
}

void hugealign_start(int argc, char **argv) {
  int saved_errno = errno;
  struct walk walk = {0};
  dl_iterate_phdr(find_own_object, &walk);
  keep_variable(&variable_at_start, argc, argv, walk.own.is_program);
  constructor_has_run = true;
  apply(&walk, NULL, NULL, walk.own.is_program ? EXIT_IF_UNMET : RETURN_IF_UNMET);
  errno = saved_errno;
}

int hugealign_apply(const char *options, struct hugealign_result *result) {
  int saved_errno = errno;
  struct walk walk = {0};
  dl_iterate_phdr(find_own_object, &walk);
  bool met = apply(&walk, options, result, RETURN_IF_UNMET);
  errno = saved_errno;
  return met ? 0 : -1;
}

int hugealign_query(struct hugealign_result *result) {
  if (!own_object.image.window_size)
    return -1;
  report_on(&own_object, result);
  return 0;
}
