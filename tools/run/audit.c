// SPDX-License-Identifier: 0BSD
//
// The way into the stub for hugealign-run. glibc tells an audit library of each object that it has
// mapped, at start-up and in dlopen. Interposing dlopen instead would make us its caller, and so
// change whose RUNPATH and $ORIGIN it searches.

#include "../stub/freestanding.h"

#include "../plan/note.h"
#include "variables.h"

#define EXPORTED __attribute__((visibility("default")))

static const uint64_t *auxv;
static char variable[1024]; // a copy, as servers overwrite their environment for a process title
static bool required;
static struct task model;

static void prepare(struct task *task, const char *built_in) {
  *task = (struct task){.image = task->image, .name = task->name, .options = DEFAULT_OPTIONS};
  task->image.base_page = tagged_value(auxv, AT_PAGESZ, 0);
  // An object's own stub, or the first call, complains about unknown words.
  parse_options(&task->options, built_in, NULL);
  parse_options(&task->options, variable, task == &model ? complain : NULL);
  probe_machine(task);
}

__attribute__((constructor)) static void start(int argc, char **argv, char **environment) {
  (void)argc, (void)argv;
  auxv = auxv_behind(environment);
  if (tagged_value(auxv, AT_SECURE, 1) == 0) {
    const char *value = find_variable(environment, "HUGEALIGN=");
    for (size_t i = 0; value && value[i] && i < sizeof variable - 1; i++)
      variable[i] = value[i];
    char *flag = find_variable(environment, REQUIRE_VARIABLE "=");
    required = flag && *flag == '1';
    if (required)
      *flag = '0';
  }
  prepare(&model, "");
}

static const char *built_in_options(const struct image *image) {
  for (size_t i = 0; i < image->phdr_count; i++) {
    const Elf64_Phdr *p = &image->phdrs[i];
    uint64_t start = image->bias + p->p_vaddr;
    if (p->p_type != PT_NOTE || !has_segment(image, range_at(start, 1), PF_R))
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

// The relocations come after this call, and would write to a copy that cannot be split.
static bool will_be_relocated(const struct link_map *link) {
  const uint64_t *dynamic = (const uint64_t *)link->l_ld;
  return tagged_value(dynamic, DT_TEXTREL, 1) == 0 ||
         tagged_value(dynamic, DT_FLAGS, 0) & DF_TEXTREL;
}

EXPORTED unsigned la_version(unsigned version) {
  return version;
}

// NOLINTNEXTLINE(readability-non-const-parameter): glibc declares it so
EXPORTED unsigned la_objopen(struct link_map *link, Lmid_t space, uintptr_t *cookie) {
  (void)cookie;
  bool is_program = space == LM_ID_BASE && !link->l_prev;
  struct task task = model;
  if (!describe_link(&task, link, auxv))
    return 0;
  const char *built_in = built_in_options(&task.image);
  if (built_in)
    prepare(&task, built_in);
  if (will_be_relocated(link))
    task.options.method_count = 0;
  if (is_program)
    task.name = (const char *)tagged_value(auxv, AT_EXECFN, 0);

  if (is_program && required) {
    task.options.flags |= OPTION_REQUIRE;
    run_task(&task, NULL, true);
  } else {
    run_for_bystander(&task);
  }
  return 0;
}
