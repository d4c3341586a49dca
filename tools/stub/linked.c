// SPDX-License-Identifier: 0BSD
//
// The way in for a stub that is linked into a program or library.

#include "with_libc.h"

#include "../plan/note.h"
#include "linked.h"

#ifndef HUGEALIGN_OPTIONS
#define HUGEALIGN_OPTIONS ""
#endif

// The explicit alignment keeps the compiler from raising it, which would break the note's format.
__attribute__((section(NOTE_SECTION), aligned(4), used)) static const struct stub_note built_in =
    STUB_NOTE(HUGEALIGN_OPTIONS);

static bool heeds_environment;
static struct task last_task;

struct walk {
  bool is_first, may_exit, met;
  struct hugealign_result *result;
  struct task model;
};

static int visit(struct dl_phdr_info *info, size_t size, void *data) {
  (void)size;
  struct walk *walk = data;
  struct task task = walk->model;
  bool is_program = describe_object(&task, info, walk->is_first);
  walk->is_first = false;
  if (has_segment(&task.image, range_at((uintptr_t)&built_in, 1), 0)) {
    walk->met = run_task(&task, walk->result, walk->may_exit && is_program);
    last_task = task;
  } else if (has_option(&task, OPTION_LIBS)) {
    run_for_bystander(&task);
  }
  return 0;
}

static bool apply(const char *argument, struct hugealign_result *result, bool may_exit) {
  int saved_errno = errno;
  struct walk walk = {true, may_exit, false, result, {.options = DEFAULT_OPTIONS}};
  walk.model.image.base_page = getauxval(AT_PAGESZ);
  // hugealign-patch edits the note in the file, so the compiler must not assume its contents.
  const char *built_in_options = built_in.record.options;
  __asm__("" : "+r"(built_in_options));
  add_options(&walk.model, built_in_options);
  add_options(&walk.model, argument);
  if (heeds_environment)
    add_options(&walk.model, trusted_variable("HUGEALIGN"));
  probe_machine(&walk.model);
  dl_iterate_phdr(visit, &walk);
  errno = saved_errno;
  return walk.met;
}

void hugealign_start(void) {
  heeds_environment = true;
  apply(NULL, NULL, true);
}

int hugealign_apply(const char *options, struct hugealign_result *result) {
  return apply(options, result, false) ? 0 : -1;
}

int hugealign_query(struct hugealign_result *result) {
  if (!last_task.thp_size)
    return -1;
  make_report(&last_task, result);
  return 0;
}
