// SPDX-License-Identifier: 0BSD
//
// The way into the stub for hugealign-run: a preloaded library. To learn of libraries that are
// opened later, it defines __gmon_start__, which the start files of every glibc object call at
// load if anyone defines it. The two obvious ways break programs. Interposing dlopen changes whose
// RUNPATH and $ORIGIN it searches. Under LD_AUDIT, glibc sizes static TLS too early, so that rustc
// and other users of jemalloc do not start.

#include "with_libc.h"

#include "variables.h"

#define NOTABLE_COPY (20 << 20)
#define EXPORTED __attribute__((visibility("default")))

static struct kept_variable variable;
static uint64_t loads_seen;

struct walk {
  uint64_t count, loads, visited;
  unload_guard *guard;
  bool program_is_required;
  struct object program; // only if it is required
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
  return (struct option_sources){built_in, NULL, {variable.value, variable.lost}};
}

// Stops at once if nothing was loaded, as for all but the first library of one dlopen.
static int count_object(struct dl_phdr_info *info, size_t size, void *data) {
  (void)size;
  struct walk *walk = data;
  walk->count++;
  walk->loads = max_u64(info->dlpi_adds, walk->count);
  return loads_seen && info->dlpi_adds == loads_seen;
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
  if (object.is_program && walk->program_is_required)
    walk->program = object;
  else if (stub.present || is_worth_a_huge_page(&object.image))
    add_to_batch(&walk->batch, &object);
  return 0;
}

static void treat_new_objects(struct walk *walk) {
  dl_iterate_phdr(count_object, walk);
  if (walk->loads == loads_seen)
    return;
  dl_iterate_phdr(collect_if_new, walk);
  loads_seen = walk->loads;
  if (walk->program.is_program) {
    walk->program.options.require = true;
    run_for(&walk->program, NULL, EXIT_IF_UNMET);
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

// AddressSanitizer refuses to start behind a preloaded library unless told otherwise. ASAN_OPTIONS
// tells it too, but a script may overwrite that.
// NOLINTNEXTLINE(bugprone-reserved-identifier)
EXPORTED const char *__asan_default_options(void) {
  return ASAN_ANY_LINK_ORDER;
}

static bool take_flag(const char *name) {
  char *flag = may_trust_environment() ? getenv(name) : NULL;
  if (!flag || *flag != '1')
    return false;
  *flag = '0';
  return true;
}

// An object's own stub complains about its built-in words.
static void check_variable(void) {
  struct object any = {.image.base_page = getauxval(AT_PAGESZ)};
  struct option_sources sources = sources_with(NULL);
  configure(&any, &sources);
  complain_about_words(&any, &sources);
}

// Before main, no other code is outside a file.
OWN_FRAME static void advise_if_much_was_copied(void) {
  uint64_t copied = 0;
  struct maps maps;
  start_maps(&maps, MAPS_BRIEF);
  for (seek_maps(&maps, ANYWHERE); next_mapping(&maps);)
    if (maps.current.access & PF_X && maps.current.backing != BACKING_FILE)
      copied += range_size(maps.current.range);
  close_maps(&maps);
  char message[128];
  append(&TEXT_IN(message),
         "%u MiB of code are copied at every start. hugealign-run --tmpfs "
         "shares one copy, and keeps tools working",
         copied >> 20);
  if (copied >= NOTABLE_COPY)
    say((const char *)getauxval(AT_EXECFN), "", message);
}

__attribute__((constructor)) static void start(int argc, char **argv) {
  int saved_errno = errno;
  keep_variable(&variable, argc, argv, true);
  check_variable();
  treat_new_objects(&(struct walk){.guard = under_loader_lock,
                                   .program_is_required = take_flag(REQUIRE_VARIABLE)});
  if (take_flag(ADVICE_VARIABLE))
    advise_if_much_was_copied();
  errno = saved_errno;
}
