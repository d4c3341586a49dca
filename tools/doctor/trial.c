// SPDX-License-Identifier: MIT
//
// The doctor does not imitate the stub: it runs it, on a window that is never executed.

#include "stub/core.h"

#include "trial.h"

#include <sys/wait.h>
#include <unistd.h>

static void try_method(struct trial *trial, enum method method, int fd, uint64_t offset,
                       uint64_t page_size, uint64_t base_page) {
  struct job room = {.image.window_size = page_size};
  long address = map_aligned(&room, PROT_READ | PROT_EXEC, fd, offset);
  if (address < 0) {
    *trial = (struct trial){.tried = true, .unmappable = true, .error = (int)error_of(address)};
    return;
  }
  Elf64_Phdr code = {PT_LOAD, PF_R | PF_X, offset, 0, 0, page_size, page_size, page_size};
  struct task task = {
      .image = {&code, 1, address, base_page, 0},
      .options = {.hugetlb_size = method == METHOD_HUGETLB ? page_size : 0,
                  .method_count = 1,
                  .methods = {method}},
  };
  struct hugealign_result result;
  probe_machine(&task);
  run_task(&task, &result, false);

  long failure = task.setbacks[method].failure;
  struct maps maps;
  open_maps(&maps, range_at(address, 1), false);
  *trial = (struct trial){
      .tried = true,
      .worked = !failure && result.huge_bytes == page_size,
      .unverified = !result.verified,
      .refused_move = cause_of(failure) == CAUSE_MAPPING,
      .collapsible = collapse(range_at(address, 1)) == 0,
      .anonymous = next_mapping(&maps) && !maps.current.inode,
      .error = (int)error_of(failure),
  };
}

struct trial run_trial(enum method method, int fd, uint64_t offset, uint64_t page_size,
                       uint64_t base_page) {
  struct trial *shared =
      mmap(NULL, sizeof *shared, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  pid_t child = shared == MAP_FAILED ? -1 : fork();
  if (child == 0) {
    try_method(shared, method, fd, offset, page_size, base_page);
    _exit(0);
  }
  int status;
  struct trial trial = {.error = errno};
  if (child > 0 && waitpid(child, &status, 0) == child)
    trial =
        WIFSIGNALED(status) ? (struct trial){.tried = true, .signal = WTERMSIG(status)} : *shared;
  if (shared != MAP_FAILED)
    munmap(shared, sizeof *shared);
  return trial;
}
