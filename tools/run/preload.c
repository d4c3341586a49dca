// SPDX-License-Identifier: 0BSD
//
// The way into the stub for hugealign-run: a preloaded library. To learn of libraries that are
// opened later, it defines __gmon_start__, which the start files of every glibc object call at
// load if anyone defines it. The two obvious ways break programs. Interposing dlopen changes whose
// RUNPATH and $ORIGIN it searches. Under LD_AUDIT, glibc sizes static TLS too early, so that rustc
// and other users of jemalloc do not start.

#include "../stub/with_libc.h"

#include "../plan/note.h"
#include "variables.h"

static char variable[1024]; // a copy, as servers overwrite their environment for a process title
static bool required;
static struct task model;
static uint64_t loads_seen;

struct walk {
  uint64_t count, visited, loads;
};

static void prepare(struct task *task, const char *built_in) {
  task->options = DEFAULT_OPTIONS;
  task->image.base_page = getauxval(AT_PAGESZ);
  // An object's own stub, or the first call, complains about unknown words.
  parse_options(&task->options, built_in, NULL);
  parse_options(&task->options, variable, task == &model ? complain : NULL);
  probe_machine(task);
}

static const char *built_in_options(const struct image *image) {
  for (size_t i = 0; i < image->phdr_count; i++) {
    const Elf64_Phdr *p = &image->phdrs[i];
    uint64_t start = image->bias + p->p_vaddr;
    if (p->p_type != PT_NOTE || !start || !has_segment(image, range_at(start, 1), PF_R))
      continue;
    for (uint64_t at = 0; at + sizeof(struct stub_note) <= p->p_filesz; at += 4) {
      const struct stub_note *note = (const struct stub_note *)(start + at);
      if (note->header.n_type == NT_VERSION && is_word(note->owner, NOTE_OWNER) &&
          note->record.version == NOTE_VERSION)
        return note->record.options;
    }
  }
  return NULL;
}

static int count_object(struct dl_phdr_info *info, size_t size, void *data) {
  (void)size;
  struct walk *walk = data;
  walk->count++;
  walk->loads = max_u64(info->dlpi_adds, walk->count);
  return 0;
}

// The loader appends, so whatever was loaded since the last walk is among that many at the end.
static int treat_if_new(struct dl_phdr_info *info, size_t size, void *data) {
  (void)size;
  struct walk *walk = data;
  if (++walk->visited + (walk->loads - loads_seen) <= walk->count)
    return 0;
  struct task task = model;
  bool is_program = describe_object(&task, info, walk->visited == 1);
  const char *built_in = built_in_options(&task.image);
  if (built_in)
    prepare(&task, built_in);
  if (is_program && required) {
    required = false;
    task.options.flags |= OPTION_REQUIRE;
    run_task(&task, NULL, true);
  } else {
    run_for_bystander(&task);
  }
  return 0;
}

static void treat_new_objects(void) {
  int saved_errno = errno;
  struct walk walk = {0};
  dl_iterate_phdr(count_object, &walk);
  dl_iterate_phdr(treat_if_new, &walk);
  loads_seen = walk.loads;
  errno = saved_errno;
}

// Calls that come before our constructor are covered by it.
// NOLINTNEXTLINE(bugprone-reserved-identifier)
__attribute__((visibility("default"))) void __gmon_start__(void) {
  if (loads_seen)
    treat_new_objects();
}

__attribute__((constructor)) static void start(void) {
  int saved_errno = errno;
  const char *value = trusted_variable("HUGEALIGN");
  for (size_t i = 0; value && value[i] && i < sizeof variable - 1; i++)
    variable[i] = value[i];
  char *flag = trusted_variable(REQUIRE_VARIABLE);
  required = flag && *flag == '1';
  if (required)
    *flag = '0';
  prepare(&model, "");
  errno = saved_errno;
  treat_new_objects();
}
