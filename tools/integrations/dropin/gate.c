// SPDX-License-Identifier: 0BSD
//
// The gate for a build that has no hugealign-check, or not the libraries for it. It asks the same
// planner, and fails a file that cannot start, has the wrong form or options, or has code that
// cannot be huge from the file. It takes only 64-bit files of this machine's byte order, and gives
// no fixes.

#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#define INTERNAL static __attribute__((unused))

// NOLINTBEGIN(bugprone-suspicious-include)
#include "../../runtime/plan/note.c"
#include "../../runtime/plan/options.c"
#include "../../runtime/plan/windows.c"
#include "../../runtime/plan/words.c"
// NOLINTEND(bugprone-suspicious-include)
#include "../../runtime/plan/asked_options.h"
#include "../../runtime/plan/heap_obstacle.h"
#include "../../runtime/plan/startable.h"
#include <errno.h>
#include <fcntl.h>
#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#ifndef HUGEALIGN_PAGE_SIZE
#define HUGEALIGN_PAGE_SIZE 0x200000
#endif

struct request {
  const char *form, *options;
  uint64_t page_size;
  bool skips_static, fatal_warnings, wants_order;
};

struct file {
  const char *bytes;
  const Elf64_Ehdr *ehdr;
  struct image image;
  const Elf64_Shdr *sections;
  size_t section_count;
  struct stub_facts stub;
  bool is_program;
};

static _Noreturn void give_up(const char *subject, const char *reason) {
  fprintf(stderr, "hugealign-gate: %s: %s\n", subject, reason);
  exit(2);
}

static void read_segment(struct file *file, const Elf64_Phdr *p) {
  if (p->p_type == PT_NOTE)
    read_stub_notes(file->bytes + p->p_offset, p->p_filesz, &file->stub);
  // Only PT_DYNAMIC tells a static PIE from a library.
  const Elf64_Dyn *entries = (const Elf64_Dyn *)(file->bytes + p->p_offset);
  bool is_table = p->p_type == PT_DYNAMIC && p->p_offset % 8 == 0;
  for (size_t i = 0; is_table && i < p->p_filesz / sizeof *entries; i++)
    file->is_program |= entries[i].d_tag == DT_FLAGS_1 && entries[i].d_un.d_val & DF_1_PIE;
}

static bool read_headers(struct file *file, uint64_t size, uint64_t page_size) {
  const Elf64_Ehdr *ehdr = file->ehdr = (const Elf64_Ehdr *)file->bytes;
  if (size < sizeof *ehdr || memcmp(ehdr->e_ident, ELFMAG, SELFMAG) != 0 ||
      ehdr->e_ident[EI_CLASS] != ELFCLASS64 ||
      (ehdr->e_type != ET_EXEC && ehdr->e_type != ET_DYN) || ehdr->e_phoff % 8 ||
      !fits_in(ehdr->e_phoff, ehdr->e_phnum * sizeof(Elf64_Phdr), size))
    return false;
  const Elf64_Phdr *phdrs = (const Elf64_Phdr *)(file->bytes + ehdr->e_phoff);
  file->image = (struct image){phdrs, ehdr->e_phnum, 0, 4096, page_size, {0, 0}};
  if (ehdr->e_shoff % 8 == 0 && fits_in(ehdr->e_shoff, ehdr->e_shnum * sizeof(Elf64_Shdr), size)) {
    file->sections = (const Elf64_Shdr *)(file->bytes + ehdr->e_shoff);
    file->section_count = ehdr->e_shnum;
  }
  file->is_program = ehdr->e_type == ET_EXEC;
  for (const Elf64_Phdr *p = phdrs; p < phdrs + ehdr->e_phnum; p++) {
    if ((p->p_filesz && !fits_in(p->p_offset, p->p_filesz, size)) ||
        !fits_in(p->p_vaddr, p->p_memsz, INT64_MAX))
      return false;
    read_segment(file, p);
  }
  return true;
}

static const char *fault_of_segment(const struct file *file, const Elf64_Phdr *p) {
  if (p->p_type == PT_GNU_RELRO && hole_in_relro(&file->image, p))
    return "relro: it covers unmapped memory. The flags may be for another linker";
  if (p->p_type == PT_INTERP && enters_outside_code(&file->image, file->ehdr))
    return "entry: the entry point is not in executable memory";
  if (is_load(p) && p->p_align > 1 && (p->p_vaddr - p->p_offset) % p->p_align)
    return "congruence: the address and the offset of a segment disagree";
  if (is_code(p) && file->ehdr->e_type == ET_DYN && p->p_align < file->image.window_size)
    return "load-align: the file may load at an unaligned address";
  return NULL;
}

static const char *fault_of_layout(const struct file *file) {
  const struct image *image = &file->image;
  if (starts_at_address_zero(image, file->ehdr))
    return "address-zero: the first segment is at the fixed address 0";
  if (file->ehdr->e_type == ET_EXEC && enters_outside_code(image, file->ehdr))
    return "entry: the entry point is not in executable memory";
  for (size_t i = 0; i < image->phdr_count; i++)
    if (fault_of_segment(file, &image->phdrs[i]))
      return fault_of_segment(file, &image->phdrs[i]);
  for (size_t i = 0; i < file->section_count; i++)
    if (is_stranded_code(image, &file->sections[i]))
      return "entry: a section of code is not in executable memory";
  for (struct window w = {0}; next_window(image, &w);)
    if (w.kind != WINDOW_STRAY && (!is_eligible(&w, false) || w.file_faults))
      return "layout: code shares a huge page with something else, or is not aligned in the file";
  return NULL;
}

static const char *fault_of_form(const struct file *file, const char *form) {
  struct stub_facts stub = file->stub;
  if (stub.options && (strnlen(stub.options, NOTE_OPTIONS_SIZE) == NOTE_OPTIONS_SIZE ||
                       !parse_options(&DEFAULT_OPTIONS, stub.options, NULL)))
    return "bad-options: its built-in options include one that the stub does not know";
  bool stub_exists = file->ehdr->e_machine == EM_X86_64 || file->ehdr->e_machine == EM_AARCH64;
  if (!form || !stub_exists)
    return NULL;
  if (!stub.present)
    return is_word(form, "layout") ? NULL : "no-stub: nothing asks for huge pages at run time";
  if (is_word(form, "any stub") || is_word(form, is_manual_form(&stub) ? "manual" : "stub"))
    return NULL;
  return "wrong-form: its stub is not of the form that was asked for";
}

// The options must have passed fault_of_form(). Sets WARNING, if there is one.
static const char *fault_of_stub(const struct file *file, const struct request *request,
                                 const char **warning) {
  struct stub_facts stub = file->stub;
  struct options has = options_from(stub.options), asked = options_from(request->options);
  enum heap_obstacle obstacle = heap_obstacle_in(&file->image, true, stub.has_heap_note);
  bool is_idle = needs_heap_code(&has) && obstacle == HEAP_NO_DYNAMIC_PROGRAM;
  if (request->options && stub.present &&
      (!stub.options || !has_asked_options(has, request->options)))
    return "missing-option: it was not built with the options that were asked for";
  if (is_idle && needs_heap_code(&asked) && file->is_program)
    return "missing-option: " IDLE_HEAP_TEXT;
  if (needs_heap_code(&has) && obstacle == HEAP_NOT_LINKED)
    return "lost-heap: " LOST_HEAP_TEXT;
  if (request->wants_order && !stub.hot_note)
    return "order: it was not linked with an order";

  uint64_t code_bytes = 0;
  for (size_t i = 0; i < file->section_count; i++)
    code_bytes += file->sections[i].sh_flags & SHF_EXECINSTR ? file->sections[i].sh_size : 0;
  if (is_idle)
    *warning = "idle-heap: " IDLE_HEAP_TEXT;
  else if (code_bytes && code_bytes < request->page_size / 2 && !stub.has_heap_note)
    *warning = "small-text: it has too little code for a huge page";
  return request->fatal_warnings ? *warning : NULL;
}

static bool passes(const char *path, const struct request *request) {
  struct stat status;
  int fd = open(path, O_RDONLY | O_NONBLOCK);
  if (fd < 0 || fstat(fd, &status) != 0)
    give_up(path, strerror(errno));
  struct file file = {.bytes = mmap(NULL, status.st_size, PROT_READ, MAP_PRIVATE, fd, 0)};
  close(fd);
  if (file.bytes != MAP_FAILED && request->skips_static && strncmp(file.bytes, "!<", 2) == 0) {
    printf("%s: skipped: a static library has no layout, and hugealign no effect on it\n", path);
    return true;
  }
  if (file.bytes == MAP_FAILED || !read_headers(&file, status.st_size, request->page_size))
    give_up(path, "is not a 64-bit program or shared library");
  const char *warning = NULL, *fault = fault_of_layout(&file);
  fault = fault ? fault : fault_of_form(&file, request->form);
  fault = fault ? fault : fault_of_stub(&file, request, &warning);
  if (fault)
    printf("%s: FAILED: %s\n", path, fault);
  else
    printf("%s: ok%s%s\n", path, warning ? ": " : "", warning ? warning : "");
  return !fault;
}

static bool take_option(struct request *request, int option) {
  request->skips_static |= option == 's';
  request->fatal_warnings |= option == 'w';
  request->wants_order |= option == 'o';
  if ((option == 'r' || option == 'O') && !request->form)
    request->form = "any stub";
  switch (option) {
  case 'f':
    request->form = optarg;
    return is_word(optarg, "stub") || is_word(optarg, "layout") || is_word(optarg, "manual");
  case 'O':
    if (request->options)
      give_up("--options", "the small gate takes it once");
    request->options = optarg;
    if (!optarg[strspn(optarg, ", \t\r\n\"'")] || !parse_options(&DEFAULT_OPTIONS, optarg, NULL))
      give_up(optarg, "--options takes a list of " OPTION_WORDS);
    return true;
  case 'p':
    return parse_size(optarg, &request->page_size) && is_page_size(request->page_size);
  default:
    return option != '?';
  }
}

int main(int argc, char **argv) {
  static const struct option options[] = {
      {"form", required_argument, NULL, 'f'},      {"require-stub", no_argument, NULL, 'r'},
      {"page-size", required_argument, NULL, 'p'}, {"order", required_argument, NULL, 'o'},
      {"options", required_argument, NULL, 'O'},   {"fatal-warnings", no_argument, NULL, 'w'},
      {"skip-static", no_argument, NULL, 's'},     {0}};
  struct request request = {.page_size = HUGEALIGN_PAGE_SIZE};
  for (int option; (option = getopt_long(argc, argv, "", options, NULL)) != -1;)
    if (!take_option(&request, option))
      give_up(argv[optind - 1], "the small gate does not take this. hugealign-check has more "
                                "options, and needs libelf and Jansson");
  if (optind == argc || (request.options && is_word(request.form, "layout")))
    give_up("usage", "[--form layout | [--form stub|manual] [--options LIST]] [--page-size SIZE] "
                     "[--order FILE] [--fatal-warnings] [--skip-static] FILE...");
  bool all_pass = true;
  for (int i = optind; i < argc; i++)
    all_pass &= passes(argv[i], &request);
  if (all_pass && request.wants_order) {
    puts("hugealign-gate: skipped: only hugealign-check can check the order of functions");
    return 77;
  }
  return !all_pass;
}
