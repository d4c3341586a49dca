// SPDX-License-Identifier: 0BSD
//
// The way in for the stub that hugealign-patch embeds. In a program it runs in place of the entry
// point: libc is not set up, and nothing is relocated in a static PIE. In a library it is DT_INIT.

#include "freestanding.h"

#include "embedding.h"

__attribute__((visibility("hidden"))) extern const struct embedding embedding;

static uint64_t own_bias(void) {
  return (uintptr_t)&embedding - embedding.own_address;
}

// The loader's list of objects, which it leaves in the program's dynamic table for debuggers.
static const struct link_map *first_link(const uint64_t *auxv) {
  struct image program;
  use_program_headers(&program, auxv);
  uint64_t headers = segment_address(&program, PT_PHDR);
  uint64_t dynamic = segment_address(&program, PT_DYNAMIC);
  if (!headers || !dynamic)
    return NULL;
  const uint64_t *table = (const uint64_t *)((uintptr_t)program.phdrs - headers + dynamic);
  const struct r_debug *debug = (const struct r_debug *)tagged_value(table, DT_DEBUG, 0);
  return debug ? debug->r_map : NULL;
}

static void run(const uint64_t *auxv, const char *variable, bool is_program) {
  struct task model = {.options = DEFAULT_OPTIONS};
  model.image.base_page = tagged_value(auxv, AT_PAGESZ, ARCH_BASE_PAGE);
  add_options(&model, (const char *)(own_bias() + embedding.options_address));
  if (tagged_value(auxv, AT_SECURE, 1) == 0)
    add_options(&model, variable);
  if (!ARCH_BASE_PAGE && !model.image.base_page)
    return;
  probe_machine(&model);

  const char *name = (const char *)tagged_value(auxv, AT_EXECFN, 0);
  for (const struct link_map *link = first_link(auxv); link; link = link->l_next) {
    struct task task = model;
    if (link->l_addr == own_bias())
      name = is_program ? name : link->l_name;
    else if (has_option(&task, OPTION_LIBS) && describe_link(&task, link, auxv))
      run_for_bystander(&task);
  }

  model.name = name;
  model.image.bias = own_bias();
  if (is_program)
    use_program_headers(&model.image, auxv);
  else
    use_headers_at(&model.image, own_bias() + embedding.header_address);
  // When musl's loader is run as a command, AT_PHDR describes the loader.
  if (has_segment(&model.image, range_at((uintptr_t)&embedding, 1), PF_X))
    run_task(&model, NULL, is_program);
}

// Returns where the program really starts.
uint64_t enter_program(const uint64_t *stack) {
  char *const *environment = (char *const *)(stack + *stack + 2);
  const char *variable = NULL;
  for (char *const *entry = environment; *entry && !variable; entry++)
    variable = value_if_ours(*entry);
  run(auxv_behind(environment), variable, true);
  return own_bias() + embedding.next_address;
}

#define LINE_SIZE 512

OWN_FRAME static const char *read_variable(char line[LINE_SIZE]) {
  struct reader reader;
  const char *variable = NULL;
  open_reader(&reader, "/proc/self/environ");
  while (!variable && read_record(&reader, '\0', line, LINE_SIZE))
    variable = value_if_ours(line);
  close_reader(&reader);
  return variable;
}

// The arguments are only passed on: musl gives none, so they cannot be trusted.
void enter_library(int argc, char **argv, char **environment) {
  uint64_t auxv[128] = {0};
  int fd = sys_open("/proc/self/auxv");
  sys4(SYS_read, fd, (uintptr_t)auxv, sizeof auxv - 16, 0);
  sys_close(fd);

  char line[LINE_SIZE];
  run(auxv, read_variable(line), false);
  if (embedding.next_address)
    ((void (*)(int, char **, char **))(own_bias() + embedding.next_address))(argc, argv,
                                                                             environment);
}
