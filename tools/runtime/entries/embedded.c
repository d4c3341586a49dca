// SPDX-License-Identifier: 0BSD
//
// The way in for the stub that hugealign-patch embeds. In a program it runs in place of the entry
// point: libc is not set up, and nothing is relocated in a static PIE. In a library it is DT_INIT.
// Either way it can call no function of the process, and has no writable data.

#include "../core.h"

#include "../plan/embedding.h"
#include <link.h>

// Compilers may call these two for structures. The volatile keeps them from calling themselves.
#define DROPPED_IF_UNUSED __attribute__((visibility("hidden"), section(".text.memory")))

DROPPED_IF_UNUSED void *memset(void *to, int byte, size_t size) {
  while (size--)
    ((volatile char *)to)[size] = (char)byte;
  return to;
}

DROPPED_IF_UNUSED void *memcpy(void *to, const void *from, size_t size) {
  while (size--)
    ((volatile char *)to)[size] = ((const char *)from)[size];
  return to;
}

OUT_OF_LINE static void use_program_headers(struct image *image, const uint64_t *auxv) {
  image->phdrs = (const Elf64_Phdr *)tagged_value(auxv, AT_PHDR, 0);
  image->phdr_count = tagged_value(auxv, AT_PHNUM, 0);
}

// Leaves IMAGE without headers unless there are some in the page at ADDRESS, which is readable.
OUT_OF_LINE static void use_headers_at(struct image *image, uint64_t address) {
  const Elf64_Ehdr *ehdr = (const Elf64_Ehdr *)address;
  if (ehdr->e_phoff == sizeof *ehdr && ehdr->e_phnum < 4096 / sizeof(Elf64_Phdr) - 1) {
    image->phdrs = (const Elf64_Phdr *)(ehdr + 1);
    image->phdr_count = ehdr->e_phnum;
  }
}

// The link address of the segment of TYPE, or 0.
OUT_OF_LINE static uint64_t segment_address(const struct image *image, uint32_t type) {
  for (size_t i = 0; i < image->phdr_count; i++)
    // NOLINTNEXTLINE(clang-analyzer-core.NullDereference): no AT_PHNUM comes without AT_PHDR
    if (image->phdrs[i].p_type == type)
      return image->phdrs[i].p_vaddr;
  return 0;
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

// A link map has no program headers, only the place of the dynamic table, which confirms a guess.
static bool describe_link(struct object *object, const struct link_map *link,
                          const uint64_t *auxv) {
  object->name = link->l_name;
  object->image.bias = link->l_addr;
  if (!link->l_addr)
    use_program_headers(&object->image, auxv);
  else if (is_readable(link->l_addr))
    use_headers_at(&object->image, link->l_addr);
  return segment_address(&object->image, PT_DYNAMIC) == (uintptr_t)link->l_ld - link->l_addr;
}

// Whether glibc has loaded the library IMAGE. Only its loader adds the load address to the entries
// of the dynamic table.
static bool was_loaded_by_glibc(const struct image *image) {
  uint64_t dynamic = segment_address(image, PT_DYNAMIC);
  return dynamic && image->bias &&
         tagged_value((const uint64_t *)(image->bias + dynamic), DT_STRTAB, 0) >= image->bias;
}

__attribute__((visibility("hidden"))) extern const struct embedding embedding;

static uint64_t own_bias(void) {
  return (uintptr_t)&embedding - embedding.own_address;
}

static const char *own_library_name(const uint64_t *auxv) {
  for (const struct link_map *link = first_link(auxv); link; link = link->l_next)
    if (link->l_addr == own_bias())
      return link->l_name;
  return (const char *)tagged_value(auxv, AT_EXECFN, 0);
}

static void treat_other_objects(const struct object *own, const uint64_t *auxv) {
  struct batch others = {0};
  for (const struct link_map *link = first_link(auxv); link; link = link->l_next) {
    struct object other = {.image.base_page = own->image.base_page};
    take_settings_from(own, &other);
    if (link->l_addr == own_bias())
      continue;
    bool is_described = describe_link(&other, link, auxv);
    if (is_described && is_worth_a_huge_page(&other.image))
      add_to_batch(&others, &other);
    else if (!is_described && own->options.log)
      say(link->l_name, "", "skipped: its headers have moved");
  }
  run_batch(&others);
}

static void run(struct object *own, const uint64_t *auxv, struct variable variable) {
  own->image.base_page = tagged_value(auxv, AT_PAGESZ, ARCH_BASE_PAGE);
  if (!own->image.base_page)
    return;
  if (tagged_value(auxv, AT_SECURE, 1))
    variable = (struct variable){NULL, .lost = !*auxv};
  struct option_sources sources = {(const char *)(own_bias() + embedding.options_address), NULL,
                                   variable};
  configure(own, &sources);
  if (own->options.hot)
    own->image.only = embedding.hot;
  complain_about_words(own, &sources);
  wants_and_allows_heap(own, &sources, false);
  // When musl's loader is run as a command, AT_PHDR describes the loader.
  if (has_segment(&own->image, range_at((uintptr_t)&embedding, 1), PF_X))
    run_for(own, NULL, own->is_program ? EXIT_IF_UNMET : RETURN_IF_UNMET);
  if (own->options.libs)
    treat_other_objects(own, auxv);
}

static void run_in_environment(struct object *own, struct initial_stack stack,
                               char *const *environment) {
  const char *value = variable_in(environment);
  run(own, stack.auxv, value ? (struct variable){value, false} : initial_variable(stack));
}

// Returns where the program really starts.
uint64_t enter_program(const uint64_t *stack_pointer) {
  struct initial_stack stack = find_initial_stack(*stack_pointer, (char *const *)stack_pointer + 1);
  struct object own = {.image.bias = own_bias(), .is_program = true};
  own.name = (const char *)tagged_value(stack.auxv, AT_EXECFN, 0);
  use_program_headers(&own.image, stack.auxv);
  run_in_environment(&own, stack, stack.environment);
  return own_bias() + embedding.next_address;
}

// musl passes DT_INIT no arguments, so all has to come from /proc.
OWN_FRAME static void run_under_another_loader(struct object *own) {
  uint64_t auxv[128] = {0};
  int fd = sys_open("/proc/self/auxv").fd;
  sys_call(SYS_read, fd, (uintptr_t)auxv, sizeof auxv - 2 * sizeof *auxv, 0);
  sys_close(fd);
  char line[512];
  own->name = own_library_name(auxv);
  run(own, auxv, initial_variable_from_proc(line, sizeof line));
}

void enter_library(int argc, char **argv, char **environment) {
  struct object own = {.image.bias = own_bias()};
  use_headers_at(&own.image, own_bias() + embedding.header_address);
  if (!own.image.phdrs && embedding.table_distance) {
    own.image.phdrs = (const Elf64_Phdr *)((uintptr_t)&embedding + embedding.table_distance);
    own.image.phdr_count = ((const Elf64_Ehdr *)(own_bias() + embedding.header_address))->e_phnum;
  }
  if (was_loaded_by_glibc(&own.image) && argv) {
    struct initial_stack stack = find_initial_stack(argc, argv);
    own.name = own_library_name(stack.auxv);
    run_in_environment(&own, stack, environment);
  } else {
    run_under_another_loader(&own);
  }
  if (embedding.next_address)
    ((void (*)(int, char **, char **))(own_bias() + embedding.next_address))(argc, argv,
                                                                             environment);
}
