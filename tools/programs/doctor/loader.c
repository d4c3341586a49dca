// SPDX-License-Identifier: MIT
//
// Whether the file will be loaded at an aligned address. Distributions backport the kernel's part
// of that, so it is tried: a header-only program is loaded, traced, and killed before it can start.

#include "doctor.h"
#include "lib/base/text.h"
#include "lib/elf/predict.h"
#include "lib/launch/libraries.h"
#include "lib/proc/process.h"

#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/ptrace.h>
#include <sys/wait.h>
#include <unistd.h>

struct dummy {
  Elf64_Ehdr ehdr;
  Elf64_Phdr phdrs[2];
  char interpreter[256];
};

static struct dummy make_dummy(const GElf_Ehdr *model, const char *interpreter, uint64_t align) {
  struct dummy dummy = {.ehdr = *model};
  snprintf(dummy.interpreter, sizeof dummy.interpreter, "%s", interpreter ? interpreter : "");
  dummy.ehdr.e_entry = dummy.ehdr.e_shoff = dummy.ehdr.e_shnum = dummy.ehdr.e_shstrndx = 0;
  dummy.ehdr.e_phoff = offsetof(struct dummy, phdrs);
  dummy.ehdr.e_phnum = COUNT_OF(dummy.phdrs);
  dummy.phdrs[0] = (Elf64_Phdr){.p_type = interpreter ? PT_INTERP : PT_NULL,
                                .p_offset = offsetof(struct dummy, interpreter),
                                .p_filesz = sizeof dummy.interpreter};
  dummy.phdrs[1] = (Elf64_Phdr){PT_LOAD, PF_R, 0, 0, 0, sizeof dummy, sizeof dummy, align};
  return dummy;
}

static enum answer loads_aligned(int fd, uint64_t align) {
  pid_t child = fork();
  if (child == 0) {
    if (ptrace(PTRACE_TRACEME, 0, NULL, NULL) == 0)
      fexecve(fd, (char *[]){"doctor", NULL}, (char *[]){NULL});
    _exit(1);
  }
  int status;
  if (child < 0 || waitpid(child, &status, 0) != child || !WIFSTOPPED(status))
    return UNKNOWN;
  enum answer answer = UNKNOWN;
  struct process process;
  bool readable = !open_process(child, &process);
  for (size_t i = 0; readable && i < process.mapping_count; i++)
    if (strstr(process.mappings[i].path, "/memfd:doctor"))
      answer = process.mappings[i].range.start % align ? NO : YES;
  close_process(&process);
  kill(child, SIGKILL);
  waitpid(child, &status, 0);
  return answer;
}

static bool kernel_ignores_alignment(const struct elf_file *file, uint64_t align) {
  struct dummy dummy = make_dummy(&file->ehdr, interpreter_of(file), align);
  int fd = memfd_create("doctor", MFD_CLOEXEC);
  bool is_written = write(fd, &dummy, sizeof dummy) == sizeof dummy, ignores = false;
  // One load in 512 is aligned by chance.
  for (int tries = 0; is_written && tries < 3 && !ignores; tries++)
    ignores = loads_aligned(fd, align) == NO;
  close(fd);
  return ignores;
}

void examine_loader(struct examination *e) {
  const struct elf_file *file = &e->subject.file;
  if (file->ehdr.e_type != ET_DYN || !predict_file(file, e->thp_size, false).address_is_certain)
    return;
  struct cause_details loader = {0};
  if (is_program(file)) {
    loader.detail = kernel_ignores_alignment(file, e->thp_size) ? "this kernel" : NULL;
    loader.advice = "link it with -no-pie, or use Linux 5.10 or later (6.11 for a static PIE)";
  } else if (uses_musl(file) || glibc_minor_version() < 35) {
    loader.detail = uses_musl(file) ? "musl" : format("glibc 2.%u", glibc_minor_version());
    loader.advice = "link the code into the program, or use glibc 2.35 or later";
  }
  if (loader.detail)
    diagnose(e, GENERAL, make_cause(CAUSE_LOADER_IGNORES_ALIGN, loader), NULL);
}
