// SPDX-License-Identifier: 0BSD
//
// The way into the stub for hugealign-run: a preloaded library. To learn of libraries that are
// opened later, it defines __gmon_start__, which the start files of every glibc object call at
// load if anyone defines it. The two obvious ways break programs. Interposing dlopen changes whose
// RUNPATH and $ORIGIN it searches. Under LD_AUDIT, glibc sizes static TLS too early, so that rustc
// and other users of jemalloc do not start.

#include "with_libc.h"

#include "variables.h"

#define EXPORTED __attribute__((visibility("default")))

static struct kept_variable variable;
static uint64_t loads_seen;

struct walk {
  uint64_t count, loads, visited;
  unload_guard *guard;
  bool has_requirement;
  struct object required; // the program, or if it has no eligible code, its largest library
  uint64_t required_bytes;
  struct batch batch;
};

static struct stub_facts notes_of(const struct image *image) {
  struct stub_facts facts = {0};
  for (size_t i = 0; i < image->phdr_count; i++) {
    const Elf64_Phdr *p = &image->phdrs[i];
    uint64_t start = image->bias + p->p_vaddr;
    if (p->p_type == PT_NOTE && start && has_segment(image, range_at(start, 1), PF_R))
      read_stub_notes((const char *)start, p->p_filesz, &facts);
  }
  return facts;
}

static struct option_sources sources_with(const char *built_in) {
  return (struct option_sources){PRELOAD_METHODS, built_in, {variable.value, variable.lost}};
}

// Stops at once if nothing was loaded, as for all but the first library of one dlopen.
static int count_object(struct dl_phdr_info *info, size_t size, void *data) {
  (void)size;
  struct walk *walk = data;
  walk->count++;
  walk->loads = max_u64(info->dlpi_adds, walk->count);
  return loads_seen && info->dlpi_adds == loads_seen;
}

static void add_if_large(struct walk *walk, const struct object *object, bool has_stub) {
  if (has_stub || is_worth_a_huge_page(&object->image))
    add_to_batch(&walk->batch, object);
}

// Returns whether OBJECT is now the one that "require" is about. A large program with no eligible
// code is taken until a library is found, so that the failure has its name.
static bool take_as_required(struct walk *walk, const struct object *object) {
  uint64_t bytes = plan_coverage(&object->image, object->options.widen).eligible_bytes;
  bool is_better = object->is_program ? bytes || is_worth_a_huge_page(&object->image)
                                      : bytes > walk->required_bytes;
  if (!is_better)
    return false;
  if (walk->required.name)
    add_if_large(walk, &walk->required, false);
  walk->required = *object;
  walk->required_bytes = object->is_program && bytes ? UINT64_MAX : bytes;
  return true;
}

// The loader appends, so whatever was loaded since the last walk is among that many at the end.
static int collect_if_new(struct dl_phdr_info *info, size_t size, void *data) {
  (void)size;
  struct walk *walk = data;
  if (++walk->visited + (walk->loads - loads_seen) <= walk->count)
    return 0;
  struct object object = object_from(info, walk->visited == 1);
  struct stub_facts stub = notes_of(&object.image);
  struct option_sources sources = sources_with(stub.options);
  configure(&object, &sources);
  if (object.options.hot && stub.hot_note)
    object.image.only = hot_range_of((const struct hot_note *)stub.hot_note,
                                     (uintptr_t)stub.hot_note - object.image.bias);
  object.guard = object.is_program ? NULL : walk->guard;
  if (!walk->has_requirement || !take_as_required(walk, &object))
    add_if_large(walk, &object, stub.present);
  return 0;
}

static void treat_new_objects(struct walk *walk) {
  dl_iterate_phdr(count_object, walk);
  if (walk->loads == loads_seen)
    return;
  dl_iterate_phdr(collect_if_new, walk);
  loads_seen = walk->loads;
  if (walk->required.name) {
    walk->required.options.require = true;
    run_for(&walk->required, NULL, EXIT_IF_UNMET);
  }
  run_batch(&walk->batch);
}

// Calls that come before our constructor are covered by it. Later ones come from within dlopen,
// during which nothing can be unloaded.
// NOLINTNEXTLINE(bugprone-reserved-identifier)
EXPORTED void __gmon_start__(void) {
  int saved_errno = errno;
  if (loads_seen)
    treat_new_objects(&(struct walk){0});
  errno = saved_errno;
}

// AddressSanitizer refuses to start behind a preloaded library unless told otherwise.
// NOLINTNEXTLINE(bugprone-reserved-identifier)
EXPORTED const char *__asan_default_options(void) {
  return ASAN_ANY_LINK_ORDER;
}

// The launcher's word "require" in the environment, or null.
static char *find_requirement(void) {
  char *text = may_trust_environment() ? getenv(CODE_VARIABLE) : NULL;
  return text && is_word(text, REQUIRE_WORD) ? text : NULL;
}

// An object's own stub complains about its built-in words.
static void check_variable(void) {
  struct object any = {.image.base_page = getauxval(AT_PAGESZ)};
  struct option_sources sources = sources_with(NULL);
  configure(&any, &sources);
  complain_about_words(&any, &sources);
}

__attribute__((constructor)) static void start(int argc, char **argv) {
  int saved_errno = errno;
  keep_variable(&variable, argc, argv, true);
  check_variable();
  char *requirement = find_requirement();
  struct walk walk = {.guard = under_loader_lock, .has_requirement = requirement};
  treat_new_objects(&walk);
  // The launcher has seen a large file. If none is here, this is the env of a script's first line.
  // The word is struck out in place, since servers that set their title measure the environment.
  while (walk.required.name && requirement && *requirement)
    *requirement++ = ',';
  errno = saved_errno;
}
