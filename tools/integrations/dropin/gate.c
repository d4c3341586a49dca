// SPDX-License-Identifier: 0BSD
//
//   hugealign-gate [--form stub|layout|manual] [--page-size SIZE] [--skip-static] FILE...
//
// The gate for a build that has no hugealign-check, or not the libraries for it. It asks the same
// planner, and fails a file that cannot start, has the wrong form, or has code that cannot be huge
// from the file. It takes only 64-bit files of this machine's byte order, and gives no fixes.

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
  const char *form;
  uint64_t page_size;
  bool skips_static;
};

struct file {
  const char *bytes;
  const Elf64_Ehdr *ehdr;
  struct image image;
  const Elf64_Shdr *sections;
  size_t section_count;
};

static _Noreturn void give_up(const char *subject, const char *reason) {
  fprintf(stderr, "hugealign-gate: %s: %s\n", subject, reason);
  exit(2);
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
  for (const Elf64_Phdr *p = phdrs; p < phdrs + ehdr->e_phnum; p++)
    if ((p->p_filesz && !fits_in(p->p_offset, p->p_filesz, size)) ||
        !fits_in(p->p_vaddr, p->p_memsz, INT64_MAX))
      return false;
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

static struct stub_facts stub_of(const struct file *file) {
  struct stub_facts stub = {0};
  for (const Elf64_Phdr *p = file->image.phdrs; p < file->image.phdrs + file->image.phdr_count; p++)
    if (p->p_type == PT_NOTE)
      read_stub_notes(file->bytes + p->p_offset, p->p_filesz, &stub);
  return stub;
}

static const char *fault_of_form(const struct file *file, const char *form) {
  struct stub_facts stub = stub_of(file);
  if (stub.options && (strnlen(stub.options, NOTE_OPTIONS_SIZE) == NOTE_OPTIONS_SIZE ||
                       !parse_options(&DEFAULT_OPTIONS, stub.options, NULL)))
    return "bad-options: its built-in options have a word that the stub does not know";
  bool stub_exists = file->ehdr->e_machine == EM_X86_64 || file->ehdr->e_machine == EM_AARCH64;
  if (!form || !stub_exists)
    return NULL;
  if (!stub.present)
    return is_word(form, "layout") ? NULL : "no-stub: nothing asks for huge pages at run time";
  if (is_word(form, "any stub") || is_word(form, is_manual_form(&stub) ? "manual" : "stub"))
    return NULL;
  return "wrong-form: its stub is not of the form that was asked for";
}

// The options must have passed fault_of_form(). A file with an interpreter is taken for a program.
static enum heap_obstacle heap_obstacle_of(const struct file *file) {
  struct stub_facts stub = stub_of(file);
  struct options options = options_from(stub.options);
  return needs_heap_code(&options) ? heap_obstacle_in(&file->image, true, stub.has_heap_note)
                                   : HEAP_WORKS;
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
  const char *fault = fault_of_layout(&file);
  fault = fault ? fault : fault_of_form(&file, request->form);
  enum heap_obstacle obstacle = fault ? HEAP_WORKS : heap_obstacle_of(&file);
  if (fault)
    printf("%s: FAILED: %s\n", path, fault);
  else if (obstacle)
    printf("%s: %s: %s\n", path,
           obstacle == HEAP_NOT_LINKED ? "FAILED: lost-heap" : "ok: idle-heap",
           heap_obstacle_text(obstacle));
  else
    printf("%s: ok\n", path);
  return !fault && obstacle != HEAP_NOT_LINKED;
}

int main(int argc, char **argv) {
  static const struct option options[] = {
      {"form", required_argument, NULL, 'f'},      {"require-stub", no_argument, NULL, 'r'},
      {"page-size", required_argument, NULL, 'p'}, {"order", required_argument, NULL, 'o'},
      {"skip-static", no_argument, NULL, 's'},     {0}};
  struct request request = {.page_size = HUGEALIGN_PAGE_SIZE};
  for (int option; (option = getopt_long(argc, argv, "", options, NULL)) != -1;) {
    if (option == 'f' &&
        (is_word(optarg, "stub") || is_word(optarg, "layout") || is_word(optarg, "manual")))
      request.form = optarg;
    else if (option == 'r')
      request.form = request.form ? request.form : "any stub";
    else if (option == 'o')
      puts("hugealign-gate: only hugealign-check can check the order of functions");
    else if (option == 's')
      request.skips_static = true;
    else if (option != 'p' || !parse_size(optarg, &request.page_size) ||
             !is_page_size(request.page_size))
      give_up(argv[optind - 1], "the small gate does not take this. hugealign-check has more "
                                "options, and needs libelf and Jansson");
  }
  if (optind == argc)
    give_up("usage", "[--form stub|layout|manual] [--page-size SIZE] [--skip-static] FILE...");
  bool all_pass = true;
  for (int i = optind; i < argc; i++)
    all_pass &= passes(argv[i], &request);
  return !all_pass;
}
